import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { cleanUp, ROOT, run, scratchFolder, start } from '../deployment/support/processes.js';
import { userEnv } from '../deployment/support/shell.js';
import { startDns } from '../support/dns.js';
import { reply, startSite, stopSites } from '../support/site.js';
import { folderOf } from './install.js';

const RUNNERS = {
  sh: ['bash', '-o', 'pipefail', '-ec'],
  js: [process.execPath, '--input-type=module', '--eval'],
  python: [join(folderOf('adk'), 'venv/bin/python'), '-c'],
};

const REPLY = 'Returns Desk is a sample agent';

/** What each example must print. The deployment suite runs those of the other guides, and the recipes for backups. */
const PRINTED = {
  'search.md': [/Returns Desk.*Returns Desk/s, /Harbour Weather.*"fit":"good"/s, /live +Returns Desk/],
  'calling.md': [REPLY, '"name":"Returns Desk"', REPLY, REPLY, REPLY, ...Array(3).fill('Returns Desk')],
  'publishing.md': ['card.json is valid', '1 agent listed, 1 working'],
  'status.md': [/broken +Instant Refunds.*404/s, /"uptime".*"revision":1/s],
  'events.md': ['delivered', '"type":"agent.listed"'],
  'crawling.md': [/1 agent/, /manifest/, /a2aregistry.*agenstry/s],
  'operating.md': [/live.*rollcall_agents/s, /ci/, /delete-agent/],
};

/** Knows no name, so that no example reaches beyond this machine. */
const dns = await startDns();
const chat = await startSite({ '/hook': reply(200, 'ok') });
const cwd = scratchFolder();
const env = userEnv({ ROLLCALL_DNS_SERVERS: dns.server, SLACK_URL: chat.url('/hook'), CURL_HOME: cwd });

beforeAll(async () => {
  writeFileSync(join(cwd, '.curlrc'), 'fail-with-body\n');
  symlinkSync(join(ROOT, 'node_modules'), join(cwd, 'node_modules'));
  const demo = start('rollcall', ['demo', '--port', '0'], { env });
  await demo.printed(/Ctrl-C/, 120_000);
  for (const [, name, value] of demo.output.matchAll(/export (\w+)=(\S+)/g)) env[name] = value;
}, 150_000);
afterAll(() => Promise.all([cleanUp(), stopSites(), dns.stop()]));

it.each(Object.keys(PRINTED))(
  'runs the examples of %s on the demo, as typed but for the port',
  async (page) => {
    const text = readFileSync(join(ROOT, 'docs', page), 'utf8');
    const examples = text
      .replaceAll('127.0.0.1:3000', new URL(env.ROLLCALL_URL).host)
      .matchAll(/^```(sh|js|python)\n(.*?)^```/gms)
      .filter(([, , code]) => !code.includes('.dump'));
    const outputs = [];
    for (const [, language, code] of examples) {
      const [command, ...args] = RUNNERS[language];
      outputs.push((await run(command, [...args, code], { cwd, env })).stdout);
    }
    expect(outputs).toEqual(PRINTED[page].map((printed) => expect.stringMatching(printed)));
  },
  120_000,
);
