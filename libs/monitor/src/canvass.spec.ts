import { describe, expect, it } from '@jest/globals';
import { canvass } from './canvass.js';

const RESPONSES = { c: 'connected', s: 'silent', u: 'unknown' };

async function run(hosts) {
  let asked = 0;
  const silent = await canvass(hosts.split(''), (host) => {
    asked += 1;
    return host === 'h' ? new Promise(() => undefined) : Promise.resolve(RESPONSES[host]);
  });
  return { isOutage: silent !== undefined, asked };
}

describe('canvassing hosts', () => {
  it.each([
    ['ssss', false],
    ['sssss', true],
    ['sssssc', false],
    ['ssssu', false],
    ['csssssssss', true],
    ['ssssssssscu', true],
    ['ssssssssuc', false],
    [`cc${'s'.repeat(18)}`, true],
    [`${'s'.repeat(17)}ccc`, false],
  ])('%s is an outage of our own: %s', async (hosts, isOutage) => {
    expect(await run(hosts)).toMatchObject({ isOutage });
  });

  it('asks three of twenty while all is well', async () => {
    expect(await run('c'.repeat(20))).toEqual({ isOutage: false, asked: 3 });
  });

  it('waits for no host that hangs once enough have connected', async () => {
    expect(await run(`sss${'h'.repeat(14)}ccc`)).toMatchObject({ isOutage: false });
  });
});
