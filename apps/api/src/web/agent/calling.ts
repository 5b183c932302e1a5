import type { ApiKeyPlace } from '@app/card';
import { type Agent, workingInterface } from '@app/registry';
import { counted } from '@app/units';
import { copyable, row, separated, table } from '../components/blocks.js';
import { mark } from '../components/status.js';
import { literal, phrase } from '../components/text.js';
import { type Content, type Html, html, within } from '../html.js';
import { exampleCall } from './example-call.js';
import { snippetsOf } from './snippets.js';

const MAX_INTERFACE_BYTES = 3000;

function interfaceTable({ interfaces }: Agent): Html {
  const rows = within(MAX_INTERFACE_BYTES, interfaces, ({ url, binding, protocolVersion, tenant, status }) =>
    row(
      mark(status),
      [literal(url), tenant && html` <span class="faint">tenant</span> ${literal(tenant, 60)}`],
      phrase(binding, 30),
      phrase(protocolVersion, 12),
    ),
  );
  return html`${table('Interfaces', ['Status', 'Endpoint', 'Binding', 'A2A'], rows)}
  ${rows.length < interfaces.length && html`<p class="faint">The card has ${counted(interfaces.length - rows.length, 'more interface')}.</p>`}`;
}

export function calling(agent: Agent, apiKey?: ApiKeyPlace): Html {
  // A broken interface may name any address, the visitor's own machine included.
  const endpoint =
    workingInterface(agent.interfaces) ?? agent.interfaces.find(({ status }) => status === 'unconfirmed');
  const call = endpoint && exampleCall({ ...agent, apiKey }, endpoint);
  return html`${interfaceTable(agent)}
  ${call ? [needs(agent), tabs(snippetsOf(call))] : html`<p class="faint">An example call shows here once a JSON-RPC or HTTP+JSON interface answers.</p>`}`;
}

function needs({ id, auth, payment }: Agent): Content {
  const kinds = [...auth, ...payment].slice(0, 6).map((kind) => literal(kind, 30));
  return (
    kinds.length > 0 &&
    html`<p>
      This agent declares ${separated(kinds)}. Add your credentials or payment as
      <a href="/agents/${id}/card">its card</a> describes.
    </p>`
  );
}

/** Radio buttons choose the panel, so it works by keyboard and without the script. */
function tabs(snippets: Record<string, string>): Html {
  return html`<div class="tabs">
    <fieldset>
      <legend class="unseen">Language</legend>
      ${Object.keys(snippets).map((name, at) => html`<label><input type="radio" name="language" ${at === 0 && html`checked`} />${name}</label>`)}
    </fieldset>
    ${Object.entries(snippets).map(([name, code]) => copyable(`the ${name} example`, code))}
  </div>`;
}
