import { type Html, html } from '../html.js';

const PLACEHOLDER = '{ "name": "…", "supportedInterfaces": […], "skills": […] }';

export const targetForm = (target = ''): Html =>
  html`<form method="post" action="/submit">
    <label for="target">Domain or URL</label>
    <div class="fields">
      <input
        id="target"
        name="target"
        value="${target}"
        placeholder="example.com"
        required
        inputmode="url"
        autocapitalize="none"
        spellcheck="false"
      />
      <button class="primary" name="intent" value="list">Check and list</button>
      <button name="intent" value="check">Only check</button>
    </div>
  </form>`;

export const cardForm = (card = ''): Html =>
  html`<form method="post" action="/submit">
    <label for="card">Agent Card, as JSON</label>
    <textarea id="card" name="card" rows="9" placeholder="${PLACEHOLDER}" required spellcheck="false">
${card}</textarea>
    <p><button>Check this card</button></p>
  </form>`;
