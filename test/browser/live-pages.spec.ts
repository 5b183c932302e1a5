import { beforeAll, describe, expect, it } from '@jest/globals';
import { AgentIndex } from '@app/search';
import { card10, endpoint, startAgent } from '../support/agent.js';
import { listedAgent } from '../support/listed-agent.js';
import { ADMIN_TOKEN, startRegistry } from '../support/registry.js';
import { button, expectUsable, heading, link, PHONE, signIn, textOf, useBrowser } from './browser.js';

const visit = useBrowser();

const OFFLINE = { refusals: ['ERR_INTERNET_DISCONNECTED'] };

let registry;
beforeAll(async () => {
  registry = await startRegistry();
  const index = registry.api.app.get(AgentIndex);
  const put = (id, name, status) => index.put(listedAgent(id, { name, status }));
  for (let number = 0; number < 45; number++) put(`ledger${number}`, `Ledger ${number}`);
  for (let number = 0; number < 7; number++) put(`down${number}`, `Refund Office ${number}`, 'down');
  put('broken', 'Refund Booth', 'broken');
  put('refund', 'Refund Desk');
  put('weather', 'Weather Station');
});

const box = (page) => page.getByRole('searchbox');
const names = (page) => page.locator('.result h3').allInnerTexts();
const focused = (page) => textOf(page.locator(':focus'));

async function tabTo(page, target) {
  await target.waitFor();
  while ((await target.and(page.locator(':focus')).count()) === 0) await page.keyboard.press('Tab');
}

/** Holds back a route's answers until the function that it gives is called. */
function holdBack(site, path, route) {
  const { promise, resolve } = Promise.withResolvers();
  site.routes[path] = (...call) => promise.then(() => route(...call));
  return resolve;
}

describe('the search page', () => {
  it('shows an error in place of the old results while offline, and recovers by itself', async () => {
    const page = await visit(registry, '/?q=refund', { ...PHONE, ...OFFLINE });
    await page.context().setOffline(true);
    await box(page).fill('weather');
    expect(await textOf(page.getByRole('alert'))).toContain('did not answer');
    expect(await names(page)).toEqual([]);
    await expectUsable(page);

    await page.context().setOffline(false);
    await heading(page, 'Weather Station').waitFor();
    expect([await page.getByRole('alert').count(), new URL(page.url()).search]).toEqual([0, '?q=weather']);
  });

  it('agrees with its address after Filters, another need and Back', async () => {
    const page = await visit(registry, '/?q=refund', { ...PHONE, hasTouch: true });
    await link(page, 'Filters').tap();
    await box(page).fill('weather');
    await page.waitForURL('/?q=weather');

    await page.evaluate('history.back()');
    await heading(page, 'Refund Desk').waitFor();
    expect([new URL(page.url()).search, await box(page).inputValue()]).toEqual(['?q=refund', 'refund']);
    await page.evaluate('history.forward()');
    await heading(page, 'Weather Station').waitFor();
    expect([new URL(page.url()).search, await box(page).inputValue()]).toEqual(['?q=weather', 'weather']);
  });

  it('leads from the hidden agents to those that are down, and from there to a fresh search', async () => {
    const page = await visit(registry, '/?q=refund', PHONE);
    await link(page, 'hidden as not working').click();
    await link(page, 'down 7').click();
    await page.waitForURL('/?q=refund&status=down');
    expect(await names(page)).toEqual(Array(7).fill(expect.stringContaining('Refund Office')));

    await box(page).fill('weather');
    await page.waitForURL('/?q=weather');
    expect(await names(page)).toEqual(['Weather Station']);
  });

  it('goes on with the arrow keys after Enter, and turns pages by keyboard', async () => {
    const page = await visit(registry, '/?q=weather');
    await box(page).fill('ledger');
    await page.keyboard.press('Enter');
    await page.waitForURL('/?q=ledger');
    const first = await names(page);
    await page.keyboard.press('ArrowDown');
    await page.keyboard.press('ArrowDown');
    expect(await focused(page)).toBe(first[1]);

    await link(page, 'Next page').press('Enter');
    await page.locator('.pager').getByText('21–40 of 45').waitFor();
    await expectUsable(page);
    await link(page, 'Previous page').press('Enter');
    await page.getByText('1–20 of 45').waitFor();
    expect(await names(page)).toEqual(first);
  });

  it("is a WebMCP tool, which answers the browser's agent and shows the visitor the same", async () => {
    const page = await visit(registry, '/?host=weather.example');
    const { tools, answer } = await page.evaluate(`(async () => {
      const tools = await document.modelContext.getTools();
      const answer = await document.modelContext.executeTool(tools[0], { q: 'refund' });
      return { tools: tools.map(({ name, inputSchema }) => [name, Object.keys(inputSchema.properties)]), answer };
    })()`);
    expect(JSON.stringify(tools)).toBe('[["find_agents",["q"]]]');
    expect(JSON.parse(answer).items).toMatchObject([
      { name: 'Refund Desk', call: { url: 'https://refund.example/a2a' } },
    ]);
    expect([await names(page), new URL(page.url()).search]).toEqual([['Refund Desk'], '?q=refund']);
  });
});

describe('a page that keeps itself up to date', () => {
  it('does so while the keyboard is in it, and says when it cannot', async () => {
    const site = await startAgent();
    const answer = holdBack(site, '/a2a', endpoint());
    const { id } = (await registry.post('/v1/validations', { target: site.origin })).body;
    const page = await visit(registry, `/reports/${id}`, OFFLINE);
    await page.clock.install();
    await tabTo(page, button(page, "Copy the report's link"));

    await page.context().setOffline(true);
    expect(await textOf(page.getByRole('alert'))).toContain('may be out of date');
    await page.context().setOffline(false);
    answer();
    await page.clock.fastForward(5000);
    await page.locator('main').getByText('1 agent found and working').waitFor();
    expect([await focused(page), await page.getByRole('alert').count()]).toEqual(['Copy', 0]);
  });

  it("does so on the operator's page too", async () => {
    const site = await startAgent();
    await registry.stopWorkers();
    await registry.post('/v1/imports', { targets: [site.origin] }, { token: ADMIN_TOKEN });
    const page = await visit(registry, '/operator', { refusals: [401] });
    await signIn(page, ADMIN_TOKEN);
    await page.locator('main').getByText('0 of 1').waitFor();
    const target = page.locator('main :is(a, [tabindex="0"])').first();
    await tabTo(page, target);
    await registry.addWorker();
    await page.locator('main').getByText('0 of 1').waitFor({ state: 'detached' });
    expect(await target.and(page.locator(':focus')).count()).toBe(1);
  });
});

it('shows the place of an error far along a minified card, on a phone', async () => {
  const card = JSON.stringify(card10('https://parcels.example/a2a', { description: 'Long. '.repeat(2000) }));
  const broken = card.replace('"1.0.0"', 'one');
  const page = await visit(registry, '/submit', PHONE);
  await page.getByLabel('Agent Card, as JSON').fill(broken);
  await button(page, 'Check this card').click();
  expect(await textOf(page.locator('.noted'))).toMatch(/^….*"version":one,.* The document is not JSON/);
  expect(await page.getByLabel('Agent Card, as JSON').inputValue()).toBe(broken);
  await expectUsable(page);
});

it("runs the MCP example of the API's page, and leads back from there", async () => {
  const page = await visit(registry, '/docs#/mcp/callMcp');
  await button(page, 'Try it out').click();
  const [response] = await Promise.all([page.waitForResponse('**/mcp'), button(page, 'Execute').click()]);
  expect([response.status(), Object.keys(await response.json())]).toEqual([
    200,
    expect.arrayContaining(['result']),
  ]);
  await link(page, 'Back to search').press('Enter');
  await heading(page, 'Find an agent that works').waitFor();
});
