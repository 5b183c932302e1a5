import { readdirSync, readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { MAX_CARD_BYTES } from '@app/card';
import { SearchAgents } from '@app/operations';
import { card03, serveCard, startAgent } from '../support/agent.js';
import { commandLine } from '../support/command.js';
import { startDns } from '../support/dns.js';
import { PROOF_PATH } from '../support/owner.js';
import { ADMIN_TOKEN, eventually, startRegistry, stopRegistries } from '../support/registry.js';
import { CARD_PATH, html, reply, startSite, stopSites } from '../support/site.js';

const HOSTILE = 'Evil\u001B[2J\u009B31m\u202E\u0007\r\nparcel';
const ACTIVE = /[[\p{Cc}\p{Cf}]--\n]/v;
const UUID = /[\da-f]{8}-[\da-f-]{27}/;

let registry;
let rollcall;

const idIn = (text) => UUID.exec(text)[0];
const text = (line, options?) => rollcall.text(line.split(' '), options);
const run = (line, options?) => rollcall.run(line.split(' '), options);
const json = async (line, options?) => JSON.parse((await run(`${line} --json`, options)).stdout);

async function listed(fields) {
  const site = await startAgent(fields);
  return { site, id: (await registry.submit(site.origin)).agents[0].id };
}

beforeAll(async () => {
  registry = await startRegistry();
  rollcall = commandLine({ ROLLCALL_URL: registry.url, ROLLCALL_TOKEN: ADMIN_TOKEN });
}, 120_000);
afterAll(() => Promise.all([rollcall.cleanUp(), stopRegistries(), stopSites()]));

describe('submitting and finding', () => {
  it('lists an agent, finds it, and shows it by its name or address', async () => {
    const site = await startAgent({ name: 'Harbour Pilot' });
    expect(await text(`submit ${site.origin}`)).toMatch(
      /Harbour Pilot\nStatus +live.*1 agent listed, 1 working/s,
    );
    const [found, filtered, byName, byUrl, status] = await Promise.all([
      text('search harbour pilot --tag shipping --no-signed --facets'),
      json(`search --host ${site.host} --signed`),
      rollcall.text(['show', 'harbour pilot']),
      json(`show ${site.url(CARD_PATH)}`),
      text('status'),
    ]);
    expect(found).toMatch(/^STATUS +NAME.*\nlive +Harbour Pilot.*tag +shipping \(1\)/s);
    expect(filtered.items).toEqual([]);
    expect(byName).toContain(site.url('/a2a'));
    expect(byUrl).toEqual(await registry.agent(idIn(byName)));
    expect(status).toContain(`${registry.url} is ready`);
  });

  it('has an option for every search parameter but the one for a box that is being typed in', async () => {
    const help = await text('search --help');
    const flags = Object.keys(SearchAgents.spec.input.shape).map(
      (name) => `--${name.replace(/[A-Z]/, '-$&').toLowerCase()} `,
    );
    expect(flags.filter((flag) => !help.includes(flag))).toEqual(['--q ', '--typing ']);
  });

  it('fails when a submission lists no working agent, and says what was tried', async () => {
    const site = await startSite();
    const { code, stdout } = await run(`submit ${site.origin}`);
    expect([code, stdout]).toEqual([1, expect.stringContaining(`Tried  ${site.url(CARD_PATH)}`)]);
  });

  it('does not guess between agents of one name', async () => {
    const twins = [await listed({ name: 'Twin' }), await listed({ name: 'Twin' })];
    const { code, stderr } = await run('remove Twin');
    expect(code).toBe(2);
    for (const { id } of twins) expect(stderr).toContain((await registry.agent(id)).id);
  });

  it('imports standard input or a gzipped file, and names the rejected lines', async () => {
    const [piped, filed] = [await startAgent(), await startAgent()];
    rollcall.write('list.csv.gz', gzipSync(`rank,site\n1,${filed.origin}\n`));
    const [fromPipe, fromFile] = await Promise.all([
      run('import', { input: `${piped.origin}\nftp://example.invalid\n` }),
      run('import list.csv.gz --column site'),
    ]);
    expect(fromPipe).toEqual({
      code: 1,
      stdout: expect.stringMatching(/1 agent\n.*Line 2 +Only http/s),
      stderr: '',
    });
    expect(fromFile).toMatchObject({ code: 0, stdout: expect.stringContaining('1 of 1 target') });
    expect(await text('imports')).toMatch(new RegExp(`${idIn(fromFile.stdout)} +done`));
  });

  it('says what could not be read, why, and when it is tried again', async () => {
    const [failing, busy] = [
      await startSite({ '*': reply(502) }),
      await startSite({ '*': reply(429, '', { 'retry-after': '3600' }) }),
    ];
    const imported = await text('import', { input: failing.origin });
    expect(imported).toMatch(/Failed +1 target could not be read/);
    const failures = await text(/imports failures \S+/.exec(imported)[0]);
    expect(failures).toContain(failing.origin);
    expect(failures).toMatch(/502.*Next\s+try/s);
    expect(await run(`submit ${busy.origin}`)).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/429.*Next\s+try:\s+in\s+60\s+minutes/s),
    });
  });

  it('fails a refresh whose check failed, though the agent is still live', async () => {
    const { site, id } = await listed({});
    site.routes['/a2a'] = reply(502);
    expect(await run(`refresh ${id}`)).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('1 agent listed, 0 working'),
    });
  });
});

describe('the terminal', () => {
  it("cannot be driven by a card's text, and JSON keeps that text whole", async () => {
    const { site, id } = await listed({
      name: HOSTILE,
      description: HOSTILE,
      skills: [{ id: HOSTILE, name: HOSTILE, tags: [HOSTILE] }],
    });
    const lines = [
      `show ${id}`,
      `search --host ${site.host} --facets`,
      `validate ${site.origin}`,
      `show ${id} --json`,
    ];
    const outputs = await Promise.all(lines.map((line) => text(line)));
    for (const output of outputs) expect(output).toContain('Evil');
    expect(outputs.filter((output) => ACTIVE.test(output))).toEqual([]);
    expect(JSON.parse(outputs.at(-1)).name).toBe((await registry.agent(id)).name);
  });

  it("cannot be driven by a server's refusal", async () => {
    const server = await startSite({ '*': reply(409, JSON.stringify({ detail: HOSTILE, fix: HOSTILE })) });
    const { stderr } = await run('keys', { ROLLCALL_URL: server.origin });
    expect(stderr).toContain('Evil');
    expect(stderr).not.toMatch(ACTIVE);
  });

  it('takes a closed pipe for no error', async () => {
    const { child, ended } = rollcall.start(['agents', '--json']);
    child.stdout.destroy();
    expect(await ended).toMatchObject({ code: 0, stderr: '' });
  });
});

describe('exit codes', () => {
  it.concurrent.each([
    ['serch', {}, 2, /Did you mean search/],
    ['keys delete x', {}, 2, /unknown command 'delete'.*revoke/],
    ['keys add old --expires-at 2020-01-01', {}, 2, /in the future/],
    ['search --status alive', {}, 2, /status.*"live"/],
    ['agents --limit many', {}, 2, /whole number/],
    ['keys revoke ', {}, 2, /argument 'id'. It is empty/],
    ['import ', {}, 2, /argument 'file'. It is empty/],
    ['import absent.txt', {}, 2, /no such file/],
    ['status', { ROLLCALL_URL: 'registry' }, 2, /ROLLCALL_URL must be/],
    ['keys', { ROLLCALL_TOKEN: '' }, 4, /Set ROLLCALL_TOKEN/],
    ['import', { ROLLCALL_TOKEN: 'wrong', input: 'a.invalid\n'.repeat(2_000_000) }, 4, /Set ROLLCALL_TOKEN/],
    ['show 019b7e52-1c00-7a3e-9d41-5f0c2b8e6a17', {}, 5, /No agent has this id.\nTake an id/],
  ])('tell why `%s` failed', async (line, options, code, message) => {
    expect(await run(line, options)).toEqual({ code, stdout: '', stderr: expect.stringMatching(message) });
  });

  it('tell that what answers is no registry, or that nothing does', async () => {
    const site = await startSite({ '*': html() });
    const status = () => run('status', { ROLLCALL_URL: site.origin });
    expect(await status()).toMatchObject({
      code: 3,
      stderr: expect.stringContaining('not as Rollcall does'),
    });
    site.routes['*'] = reply(200, '{}');
    expect(await status()).toMatchObject({
      code: 3,
      stderr: expect.stringContaining('not as Rollcall does'),
    });
    await site.stop();
    expect(await status()).toMatchObject({
      code: 3,
      stderr: expect.stringContaining(`No Rollcall answers at ${site.origin}.\n`),
    });
  });
});

describe("an admin's and an owner's tasks", () => {
  it.concurrent('issue a key that works until it is revoked', async () => {
    const made = await text('keys add ci --scopes read --scopes imports');
    const asKey = { ROLLCALL_TOKEN: /rollcall_key_\S+/.exec(made)[0] };
    expect((await run('imports', asKey)).code).toBe(0);
    await text(`keys revoke ${idIn(made)}`);
    expect(await text('keys')).toMatch(/revoked +ci +read,imports/);
    expect((await run('imports', asKey)).code).toBe(4);
    expect(await text('audit --all')).toMatch(/admin +revoke-key +done/);
  });

  it.concurrent('refresh, purge, remove, restore and block an agent', async () => {
    const { site, id } = await listed({ name: 'Moderated' });
    expect(await text('refresh Moderated')).toContain('1 working');
    expect(await text('purge Moderated')).toBe('Erased 0 versions.\n');
    expect(await text('remove Moderated')).toContain(`rollcall restore ${id}`);
    expect(await run('restore Moderated')).toMatchObject({
      code: 5,
      stderr: expect.stringContaining('only by its id'),
    });
    expect(await text(`restore ${id}`)).toContain('Moderated');
    const block = idIn(await text('blocks add --agent Moderated --reason Spam'));
    expect(await text('blocks')).toMatch(new RegExp(`agent +${site.url(CARD_PATH)} +Spam`));
    await text(`blocks remove ${block}`);
    expect((await registry.agent(id)).name).toBe('Moderated');
  });

  it.concurrent('add, read and remove a source', async () => {
    const items = [{ url: (await startAgent()).origin, on: true }, { url: 'off.invalid' }];
    const site = await startSite({ '/list': reply(200, JSON.stringify(items)) });
    const id = idIn(
      await text(`sources add ${site.url('/list')} --kind json --interval-seconds 7200 --filter {"on":true}`),
    );
    await eventually(async () =>
      expect(await text(`sources show ${id}`)).toMatch(/every 2 h.*complete, 1 target/s),
    );
    await text(`sources read ${id}`);
    expect(await text('sources')).toContain(site.url('/list'));
    await text(`sources remove ${id}`);
    expect((await registry.all('/v1/sources')).map((source) => source.id)).not.toContain(id);
  });

  it.concurrent('show a held read, and confirm it', async () => {
    const [stays, leaves] = [await listed(), await listed()];
    const site = await startSite({ '/list': reply(200, `${stays.site.origin}\n${leaves.site.origin}`) });
    const id = idIn(await text(`sources add ${site.url('/list')} --authoritative`));
    await eventually(async () => {
      const { lastRead } = await json(`sources show ${id}`);
      expect(
        (await registry.get(`/v1/imports/${lastRead.importId}`, { token: ADMIN_TOKEN })).body.state,
      ).toBe('done');
    });
    site.routes['/list'] = reply(200, `${stays.site.origin}\n${leaves.site.origin} (retired)`);
    await text(`sources read ${id}`);
    await eventually(async () =>
      expect(await text(`sources show ${id}`)).toMatch(
        new RegExp(`held.*1 of 2 agents.*${leaves.site.url(CARD_PATH)}.*sources confirm ${id}`, 's'),
      ),
    );
    expect(await text(`sources confirm ${id} --at-most 1`)).toContain('Removing 1 agent');
    await eventually(async () => expect((await registry.agent(leaves.id)).code).toBe('agent-removed'));
    await text(`sources remove ${id}`);
  });

  it.concurrent('add a webhook, see its deliveries, and rotate its secret', async () => {
    const receiver = await startSite({ '*': reply(500) });
    const { id, secret } = await json(`webhooks add ${receiver.url('/hook')} --types agent.moved`);
    await eventually(async () =>
      expect(await text(`webhooks deliveries ${id}`)).toMatch(/challenge +failed/),
    );
    expect(/whsec_\S+/.exec(await text(`webhooks rotate ${id}`))[0]).not.toBe(secret);
    expect(await text(`webhooks retry ${id}`)).toContain('agent.moved');
    expect(await text('webhooks')).toContain(receiver.url('/hook'));
    await text(`webhooks remove ${id}`);
    expect((await run(`webhooks show ${id}`)).code).toBe(5);
  });

  it.concurrent(
    "claim a host, then override its robots.txt and set a test message with the claim's key",
    async () => {
      const { site, id: agentId } = await listed({ name: 'Owned' });
      const { id, key, proof } = await json(`claims add ${site.origin}`);
      site.routes[PROOF_PATH] = reply(200, proof.token);
      expect(await text(`claims verify ${id}`)).toMatch(/State +verified/);
      const asOwner = { ROLLCALL_TOKEN: key };
      expect(await text('robots ignore', asOwner)).toBe(`Rollcall ignores the robots.txt of ${site.host}.\n`);
      const message = idIn(await text(`test-messages set ${agentId} Hello`, asOwner));
      expect(await text('test-messages', asOwner)).toMatch(new RegExp(`${message}.*Hello`));
      await text(`test-messages remove ${message}`, asOwner);
      await text(`claims remove ${id}`);
      expect(await text('claims')).toBe('No claims.\n');
    },
  );
});

describe('events', () => {
  it('are paged through, and followed across a restart with none lost or repeated', async () => {
    await listed({});
    const before = await json('events --all');
    expect(before.items).toEqual(await registry.all('/v1/events'));

    const second = await startRegistry(registry.env, { workers: 0 });
    const { output } = rollcall.start(['events', '--follow', '--cursor', '0', '--json'], {
      ROLLCALL_URL: second.url,
    });
    const followed = () =>
      output.stdout
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line));
    await eventually(() => expect(followed()).toEqual(expect.arrayContaining(before.items)));
    await second.stop();
    await eventually(() => expect(output.stderr).toContain('not answering'));
    await listed({});
    await startRegistry({ ...registry.env, PORT: new URL(second.url).port }, { workers: 0 });
    await eventually(async () => expect(followed()).toEqual(await registry.all('/v1/events')));
  });
});

describe('validate', () => {
  const pretty = (card) => JSON.stringify(card, undefined, 2);

  it('gives the line, column and fix of a finding, however the file was saved', async () => {
    const card = pretty(card03('/a2a'));
    rollcall.write('card.json', card);
    const [file, piped] = await Promise.all([
      run('validate card.json'),
      json('validate -', { input: `\uFEFF${card.replaceAll('\n', '\r\n')}` }),
    ]);
    expect(file).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/^error .*\n +card.json:3:3 \/url .*\n +Fix: /),
    });
    expect(piped).toMatchObject({
      valid: false,
      findings: [{ rule: 'endpoint-relative', line: 3, column: 3 }],
    });
  });

  const untagged = pretty(card03('https://agent.example/a2a', { skills: [{ id: 'a', name: 'A' }] }));
  it.concurrent.each([
    ['a warning', 'validate -', 0, untagged, /stdin is valid: 2 warnings/],
    ['a warning under --strict', 'validate - --strict', 1, untagged, /stdin is invalid/],
    ['bad JSON', 'validate -', 1, '{\n  "name": "A",\n}', /line 3, column 1.*\n +stdin:3:1 /],
    ['a card past the limit', 'validate -', 1, ' '.repeat(MAX_CARD_BYTES + 1), /limit of 1,048,576 bytes/],
    ['a mistyped file name', 'validate cards/absent.json', 2, '', /no such file/],
    ['a mistyped folder name', 'validate cards.json/a.json', 2, '', /no such file/],
  ])('on %s, `%s` ends with %i', async (_, line, code, input, message) => {
    const result = await run(line, { input });
    expect([result.code, result.stdout + result.stderr]).toEqual([code, expect.stringMatching(message)]);
  });

  it("probes the publisher's own machine, and fails once the endpoint is gone", async () => {
    const site = await startAgent({}, { host: '127.0.0.1' });
    expect(await text(`validate localhost:${site.port}`)).toMatch(/Status +live/);
    delete site.routes['/a2a'];
    expect(await run(`validate ${site.origin}`)).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('endpoint-not-found'),
    });
  });

  it('lets no public card lead to this machine', async () => {
    const [inside, dns] = [await startAgent(), await startDns()];
    // A name that only the proxy can resolve counts as public.
    const proxy = await startSite({
      [`http://agent.example${CARD_PATH}`]: serveCard(card03(inside.url('/a2a'))),
    });
    proxy.server.on('connect', (_, socket) => socket.destroy());
    const outside = { ROLLCALL_PROXY_URL: proxy.origin, ROLLCALL_DNS_SERVERS: dns.server };
    const report = await json(`validate http://agent.example${CARD_PATH}`, outside).finally(dns.stop);
    expect(report).toMatchObject({ valid: false, agents: [{ health: { status: 'broken' } }] });
    expect([...inside.requests, ...proxy.requests].filter(({ method }) => method === 'POST')).toEqual([]);
  });

  it('is built with no Nest or Prisma, and with pg only where Postgres is run', () => {
    const folder = new URL('../../dist/apps/cli/', import.meta.url);
    const chunks = readdirSync(folder)
      .filter((name) => name.endsWith('.js'))
      .map((name) => readFileSync(new URL(name, folder), 'utf8'));
    const importing = (pattern) => chunks.filter((chunk) => pattern.test(chunk));
    expect(importing(/from "(@nestjs|@prisma|bullmq)/)).toEqual([]);
    expect(importing(/from "pg"/).map((chunk) => /postmaster|checkDatabase/.test(chunk))).toContain(true);
    expect(importing(/from "pg"/).filter((chunk) => /readCard|Inspector|commander/.test(chunk))).toEqual([]);
  });
});

it('says that a card in UTF-16 is not UTF-8 JSON, and how to save it', async () => {
  rollcall.write('wide.json', Buffer.from(`\uFEFF${JSON.stringify(card03('https://a.example'))}`, 'utf16le'));
  const { code, stdout } = await run('validate wide.json');
  expect([code, stdout.replaceAll(/\s+/g, ' ')]).toEqual([
    1,
    expect.stringMatching(/not UTF-8 JSON.*save it as/),
  ]);
});
