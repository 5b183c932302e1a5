import { describe, expect, it } from '@jest/globals';
import { readSettings } from './read-settings.js';

describe('readSettings', () => {
  it('listens on loopback and allows no private network by default', () => {
    expect(readSettings({})).toMatchObject({
      host: '127.0.0.1',
      port: 3000,
      allowNetworks: [],
      checkIntervalSeconds: 900,
    });
  });

  it('takes an empty variable as unset, as compose passes them', () => {
    expect(readSettings({ PORT: '', REDIS_URL: ' ' })).toMatchObject({ port: 3000, redisUrl: undefined });
  });

  it('reads lists with spaces and a trailing comma', () => {
    const settings = readSettings({
      ROLLCALL_ALLOW_NETWORKS: '10.0.0.0/8, fd00::/8,',
      ROLLCALL_DNS_SERVERS: '10.0.0.2:5353, [fd00::1]:53, fd00::2',
    });
    expect(settings.allowNetworks).toEqual(['10.0.0.0/8', 'fd00::/8']);
    expect(settings.dnsServers).toEqual(['10.0.0.2:5353', '[fd00::1]:53', 'fd00::2']);
  });

  it('names every bad variable and shows no value', () => {
    const read = () =>
      readSettings({
        DATABASE_URL: 'mysql://user:hunter2@db',
        ROLLCALL_ALLOW_NETWORKS: '10.0.0.0/33',
        ROLLCALL_CHECK_INTERVAL_SECONDS: '0',
      });
    expect(read).toThrow(/DATABASE_URL.*\nROLLCALL_ALLOW_NETWORKS.*\nROLLCALL_CHECK_INTERVAL_SECONDS .* 1 /);
    expect(read).not.toThrow(/hunter2/);
  });
});
