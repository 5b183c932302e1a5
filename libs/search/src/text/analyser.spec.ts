import { describe, expect, it } from '@jest/globals';
import { analyse } from './analyser.js';
import { labelKey } from './fold.js';

describe('analyse', () => {
  it.each([
    ['Processing the refunds', ['process', 'refund']],
    ['process_refund/order-status', ['process', 'refund', 'order', 'status']],
    ['getHTTPStatus', ['get', 'http', 'status', 'gethttpstatus']],
    ['A2A x402 APIs', ['a2a', 'x402', 'api']],
    ["I don’t know what the customer's order is", ['know', 'custom', 'order']],
    ["l'hôtel", ['l', 'hotel']],
    ['constructor __proto__', ['constructor', 'proto']],
    ['?! … 🙂', []],
  ])('reads %j', (text, terms) => {
    expect(analyse(text)).toEqual(terms);
  });

  it.each([
    ['ＲＥＦＵＮＤ', 'refund'],
    ['Café Zürich', 'cafe zurich'],
    ['cafe\u0301', 'café'],
    ['Straße Łódź', 'STRASSE lodz'],
    ['ﾃﾞｰﾀ', 'データ'],
  ])('reads %j as %j', (text, plain) => {
    expect(analyse(text)).toEqual(analyse(plain));
  });

  it.each([
    ['明日の天気予報を教えてください', '天気'],
    ['请帮我翻译这份合同', '翻译'],
    ['내일 날씨를 알려주세요', '날씨'],
    ['PDFを要約する', 'pdf'],
  ])('finds in %j the word %j', (sentence, word) => {
    expect(analyse(sentence)).toContain(word);
  });

  it('keeps the marks that tell kana apart', () => {
    expect(analyse('バス')).not.toEqual(analyse('パス'));
  });
});

describe('labelKey', () => {
  it.each(['Process Refund', 'process_refund', 'processRefund', ' PROCESS.REFUND ', 'process+refund'])(
    'takes %j for process-refund',
    (label) => expect(labelKey(label)).toBe(labelKey('process-refund')),
  );

  it('tells apart labels that differ only in meaningful signs', () => {
    expect(new Set(['C', 'C++', 'C#', '🙂', '🚀'].map(labelKey)).size).toBe(5);
  });
});
