import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { DomUtils, parseDocument } from 'htmlparser2';
import { externalLink } from './components/text.js';
import { html, within } from './html.js';

describe('html', () => {
  it('gives a parser back any text, in an element and in an attribute', () => {
    const pieces = fc.constantFrom(
      '<',
      '>',
      '</p>',
      '<!--',
      '&',
      '&amp;',
      '"',
      "'",
      ' x=',
      '=',
      'é',
      '😀',
      '\n',
    );
    const property = fc.property(fc.string({ unit: pieces }), (text) => {
      const { children } = parseDocument(html`<p title="${text}">${[text]}</p>`.source);
      expect(children).toHaveLength(1);
      expect([{ ...children[0].attribs }, DomUtils.textContent(children)]).toEqual([{ title: text }, text]);
    });
    fc.assert(property, { seed: 1 });
  });

  it('marks controls, overrides and hidden tags, and keeps the joiners that scripts need', () => {
    expect(html`${'a\0\u001B\u009B\u202E\u2067\u{E0041}z'}`.source).toBe(`a${'\uFFFD'.repeat(6)}z`);
    expect(html`${'می\u200Cروم 👩\u200D🚀'}`.source).toBe('می\u200Cروم 👩\u200D🚀');
  });

  it('nests markup, shows zero, and leaves nothing for what is absent', () => {
    expect(html`${[html`<b>${0}</b>`, false, null, undefined]}`.source).toBe('<b>0</b>');
  });

  it('keeps as many items as fit in a number of bytes, and never none', () => {
    const fitting = (maxBytes) => within(maxBytes, ['日', '本', '語'], (text) => html`${text}`).length;
    expect([0, 5, 6, 9].map(fitting)).toEqual([1, 1, 2, 3]);
  });

  it.each([
    'javascript:alert(1)',
    ' JaVa\nScript:alert(1)',
    'data:text/html,x',
    '//a.example',
    '/submit',
    'https://bank.example@a.example',
  ])('makes no link of %j', (address) => expect(externalLink(address).source).not.toContain('<a'));

  it('shows a look-alike host as it is resolved', () => {
    expect(externalLink('https://аpple.example').source).toContain('>https://xn--pple-43d.example/<');
  });
});
