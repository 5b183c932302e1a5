import { execFile } from 'node:child_process';
import { mkdtemp, readdir, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { card10, endpoint, serveCard } from '../support/agent.js';
import { startRegistry } from '../support/registry.js';
import { CARD_PATH, startSite } from '../support/site.js';
import { expectUsable, PHONE, textOf, useBrowser } from './browser.js';

const visit = useBrowser();

const MARKUP = '"\'></title></pre></textarea><img id=injected src=x onerror=alert(1)>\u202Egnp.exe\u001B[2J';
/** Each part would create a file, or change the message, if its language read it as code. */
const CODE =
  '\'; touch a; \' $(touch b) `touch c` ${process.exit(1)} "+open("d","w")+" \\\' \\\n$& !! \u001B[2J\u202E\u2028 日本 😀';
const PATH = "/a2a/'$(id)'?q=[1-3]&r=`id`\\";
const EXTENSION = 'https://extensions.example/\'$(id)"';

const INTERPRETERS = {
  curl: ['sh', '-c'],
  JavaScript: [process.execPath, '--input-type=module', '--eval'],
  Python: ['python3', '-c'],
};

function hostileCard(site, description) {
  const url = site.url(PATH);
  return card10(url, {
    name: MARKUP,
    description,
    version: MARKUP,
    documentationUrl: 'javascript:alert(1)',
    iconUrl: site.url('/icon.png'),
    provider: { organization: MARKUP, url: 'data:text/html,<script>alert(1)</script>' },
    supportedInterfaces: [{ url, protocolBinding: 'JSONRPC', protocolVersion: '1.0', tenant: CODE }],
    capabilities: {
      extensions: [EXTENSION, 'urn:a\r\nX-Injected: 1'].map((uri) => ({ uri, required: true })),
    },
    defaultInputModes: [MARKUP],
    skills: [{ id: MARKUP, name: 'W'.repeat(400), description: MARKUP, tags: [MARKUP], examples: [CODE] }],
  });
}

describe('a hostile card', () => {
  let registry, site, report, agent, folder;

  beforeAll(async () => {
    registry = await startRegistry();
    folder = await mkdtemp(join(tmpdir(), 'rollcall-snippets-'));
    site = await startSite({ [CARD_PATH]: serveCard((own) => hostileCard(own, 'Plain.')), '*': endpoint() });
    report = await registry.submit(site.url(CARD_PATH));
    site.routes[CARD_PATH] = serveCard((own) => hostileCard(own, MARKUP));
    await registry.recheck(report.agents[0].id);
    agent = await registry.agent(report.agents[0].id);
  });
  afterAll(() => rm(folder, { recursive: true }));

  it('stays text on every page, even for a browser that ignores the policy', async () => {
    const page = await visit(registry, '/', { ...PHONE, bypassCSP: true });
    const pasted = await registry.post('/v1/validations', { card: `{${MARKUP}` });
    const paths = [
      `/?${new URLSearchParams({ q: MARKUP, tag: MARKUP, [MARKUP]: '' })}`,
      ...['', '/skills', '/versions', '/card'].map((part) => `/agents/${agent.id}${part}`),
      ...[report, pasted.body].map(({ id }) => `/reports/${id}`),
      '/overview',
    ];
    for (const path of paths) {
      await page.goto(path);
      const text = await textOf(page.locator('main'));
      expect(text).toContain('<img id=injected');
      expect(text).not.toMatch(/[\p{Cc}\u202E]/u);
      expect(await page.locator('#injected, a:not([href^="/"], [href^="#"], [href^="http"])').count()).toBe(
        0,
      );
      await expectUsable(page);
    }
  });

  it.each(Object.keys(INTERPRETERS))('stays data in the %s snippet', async (language) => {
    const page = await visit(registry, `/agents/${agent.id}`);
    await page.getByRole('radio', { name: language }).check();
    const snippet = await page.locator('#call pre:visible').textContent();
    expect(snippet).not.toMatch(/[^\P{C}\n]|\uFFFD/u);

    site.requests.length = 0;
    const [program, ...options] = INTERPRETERS[language];
    const env = { PATH: process.env.PATH, HOME: process.env.HOME, LANG: 'C.UTF-8' };
    const { stdout } = await promisify(execFile)(program, [...options, snippet], { cwd: folder, env });

    expect(stdout).toContain('"jsonrpc"');
    expect(await readdir(folder)).toEqual([]);
    expect(site.requests).toHaveLength(1);
    const [{ url, headers, body }] = site.requests;
    expect(site.url(url)).toBe(new URL(site.url(PATH)).href);
    expect(headers).toMatchObject({ 'a2a-version': '1.0', 'a2a-extensions': EXTENSION });
    expect(headers).not.toHaveProperty('x-injected');
    expect(JSON.parse(body).params).toEqual({
      tenant: agent.interfaces[0].tenant,
      message: {
        messageId: expect.stringMatching(/^[\da-f-]{36}$/),
        role: 'ROLE_USER',
        parts: [{ text: CODE }],
      },
    });
  });
});
