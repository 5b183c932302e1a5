import { readdirSync, readFileSync } from 'node:fs';
import { beforeAll, expect, test } from '@jest/globals';
import { Ajv } from 'ajv';
import { describeWithReferenceData, referencePath } from '../../../test/support/reference-data.js';
import { fullCards, pathsIn, replaceAt } from '../../../test/support/sample-cards.js';
import { profileSchema, readCard } from './index.js';

const readText = (...segments) => new TextDecoder().decode(readFileSync(referencePath(...segments)));

function loadCorpus() {
  const [header, ...rows] = readText('corpus/index.tsv')
    .trim()
    .split('\n')
    .map((line) => line.split('\t'));
  return rows
    .map((row) => Object.fromEntries(header.map((column, at) => [column, row[at]])))
    .filter(({ file }) => file.startsWith('cards/'))
    .map((row) => ({ ...row, text: readText('corpus', row.file) }));
}

describeWithReferenceData('published cards', () => {
  let corpus;
  beforeAll(() => {
    corpus = loadCorpus();
  });

  test.each([
    ['as published', (text) => text],
    ['with every host rewritten', (text) => text.replaceAll(/https?:\/\/[\w.:-]+/g, 'http://127.0.0.1:8080')],
  ])('are told from other formats %s', (_, rewrite) => {
    const shareListed = (kind) => {
      const files = corpus.filter((row) => row.kind === kind);
      return files.filter(({ text }) => readCard(rewrite(text)).ok).length / files.length;
    };
    expect(shareListed('a2a')).toBeGreaterThanOrEqual(0.99);
    expect(shareListed('not-a2a')).toBeLessThanOrEqual(0.1);
  });

  test('give a valid profile, or an error that says why not', () => {
    const unexplained = corpus.filter(({ text }) => {
      const { ok, card, findings } = readCard(text);
      return ok ? !profileSchema.safeParse(card.profile).success : findings[0]?.severity !== 'error';
    });
    expect(unexplained.map(({ file }) => file)).toEqual([]);
  });

  test('that guides give as samples are listable, with a warning about their tags', () => {
    const guides = readdirSync(referencePath('seeds')).filter((name) => name.endsWith('.txt'));
    expect(guides).not.toHaveLength(0);
    for (const guide of guides) {
      const { card, findings } = readCard(/^\{$.*?^\}$/ms.exec(readText('seeds', guide))[0]);
      expect(card.profile.interfaces).toMatchObject([{ binding: 'JSONRPC', protocolVersion: '0.3' }]);
      expect(findings).toContainEqual(
        expect.objectContaining({ rule: 'skill-tags-missing', severity: 'warning', path: '/skills/0/tags' }),
      );
    }
  });
});

describeWithReferenceData('the official JSON schemas', () => {
  let validators;
  beforeAll(() => {
    const compile = (version, definitions) =>
      new Ajv({ strict: false, validateFormats: false })
        .addSchema(JSON.parse(readText(`protocol/schemas/a2a-v${version}.schema.json`)), 'a2a')
        .getSchema(`a2a#/${definitions}/AgentCard`);
    const v03 = compile('0.3.0', 'definitions');
    // 1.0 has no JSON schema.
    validators = {
      '0.1': compile('0.1.0', '$defs'),
      '0.2': compile('0.2.6', 'definitions'),
      '0.3': v03,
      hybrid: v03,
    };
  });

  /** The cards that their generation's schema rejects, and those of them that the rules let pass. */
  function compare(texts) {
    const rejected = texts.filter((text) => {
      const validate = validators[readCard(text).card?.profile.generation];
      return validate && !validate(JSON.parse(text));
    });
    const missed = rejected.filter((text) =>
      readCard(text).findings.every(({ severity }) => severity === 'advice'),
    );
    return { rejected, missed };
  }

  test('accept our samples', () => {
    expect(compare(Object.values(fullCards).map((card) => JSON.stringify(card))).rejected).toEqual([]);
  });

  test('reject no published card that the rules let pass', () => {
    const { rejected, missed } = compare(loadCorpus().map(({ text }) => text));
    expect(rejected).not.toHaveLength(0);
    expect(missed).toEqual([]);
  });

  test('reject no card with one value removed or replaced that the rules let pass', () => {
    const replacements = [undefined, null, 7, true, 'other', [], [7], {}];
    const mutants = Object.values(fullCards).flatMap((card) =>
      pathsIn(card).flatMap((path) =>
        replacements.map((value) => JSON.stringify(replaceAt(card, path, value))),
      ),
    );
    const { rejected, missed } = compare(mutants);
    expect(rejected).not.toHaveLength(0);
    expect(missed).toEqual([]);
  });
});
