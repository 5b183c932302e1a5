import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { callSkill, callTool } from '../support/interfaces.js';
import { issueKey } from '../support/owner.js';
import { ADMIN_TOKEN, startRegistry, stopRegistries } from '../support/registry.js';

const LIMITS = {
  ROLLCALL_READS_PER_MINUTE: '3',
  ROLLCALL_SUBMISSIONS_PER_MINUTE: '3',
  ROLLCALL_KEY_RATE_FACTOR: '2',
};
let registry;
let clients = 0;

beforeAll(async () => {
  registry = await startRegistry({ ...LIMITS, ROLLCALL_TRUSTED_PROXIES: '127.0.0.1/32' }, { workers: 0 });
});

afterAll(stopRegistries);

const newClient = (token) => ({ token, headers: { 'x-forwarded-for': `127.2.0.${(clients += 1)}` } });
const read = (options, at = registry) => at.get('/v1/search?q=parcel', options);

async function statusesOf(...requests) {
  const statuses = [];
  for (const request of requests) statuses.push((await request()).status);
  return statuses;
}

const times = (count, request) => statusesOf(...Array(count).fill(request));

it('counts each request once, by its kind, on every interface alike', async () => {
  const client = newClient();
  const writes = [
    () => registry.post('/v1/validations', { card: {} }, client),
    () => callSkill(registry, 'validate-agent', { card: {} }, client),
    () => callTool(registry, 'validate_agent', { card: {} }, client),
  ];
  const reads = [
    () => read(client),
    () => callSkill(registry, 'find-agents', { q: 'parcel' }, client),
    () => callTool(registry, 'find_agents', { q: 'parcel' }, client),
  ];
  expect(await statusesOf(...writes, ...writes)).toEqual([200, 200, 200, 429, 429, 429]);
  expect(await statusesOf(...reads, ...reads)).toEqual([200, 200, 200, 429, 429, 429]);

  const { headers, body } = await read(client);
  expect(body.code).toBe('rate-limited');
  expect(Number(headers.get('retry-after'))).toBeGreaterThan(0);
  expect((await registry.get('/healthz', client)).status).toBe(200);
  expect((await read(newClient())).status).toBe(200);
});

it('gives a key its own, higher limit, and the admin none', async () => {
  const { key } = await issueKey(registry, ['read']);
  expect((await times(7, () => read(newClient(key)))).indexOf(429)).toBe(6);
  const admin = newClient(ADMIN_TOKEN);
  expect(await times(8, () => read(admin))).not.toContain(429);
});

it('limits guesses, without telling a right one from a wrong one', async () => {
  const guesser = newClient('wrong');
  expect(await times(4, () => read(guesser))).toEqual([401, 401, 401, 429]);
  expect((await read({ ...guesser, token: ADMIN_TOKEN })).status).toBe(429);
});

it('locks out neither a key nor a known admin who share an address with a guesser', async () => {
  const admin = newClient(ADMIN_TOKEN);
  const { key } = await issueKey(registry, ['read']);
  const withKey = (token) => () => read({ ...admin, token });
  await statusesOf(withKey(ADMIN_TOKEN), withKey(key));
  await times(4, withKey('wrong'));
  expect(await statusesOf(withKey(ADMIN_TOKEN), withKey(key))).toEqual([200, 200]);
});

it('believes only the address that a trusted proxy added', async () => {
  const forged = () => read({ headers: { 'x-forwarded-for': `127.3.0.${(clients += 1)}, 127.4.0.1` } });
  expect(await times(4, forged)).toEqual([200, 200, 200, 429]);
  const direct = await startRegistry(LIMITS, { workers: 0 });
  expect(await times(4, () => read(newClient(), direct))).toEqual([200, 200, 200, 429]);
});
