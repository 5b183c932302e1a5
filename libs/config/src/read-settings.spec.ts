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

  it.each([
    ['ROLLCALL_ACESS', 'ROLLCALL_ACCESS'],
    ['ROLLCALL_ACCCES', 'ROLLCALL_ACCESS'],
    ['ROLCALL_ACCESS', 'ROLLCALL_ACCESS'],
    ['ROLL_CALL_ACCESS', 'ROLLCALL_ACCESS'],
    ['ROLLCALLACCESS', 'ROLLCALL_ACCESS'],
    ['rollcall-access', 'ROLLCALL_ACCESS'],
    ['ROLLCALL_ACCESS_MODE', 'ROLLCALL_ACCESS'],
    ['ROLLCALL_ALLOWED_NETWORKS', 'ROLLCALL_ALLOW_NETWORKS'],
    ['ROLLCALL_TRUSTED_PROXY', 'ROLLCALL_TRUSTED_PROXIES'],
    ['ROLLCALL_CHECK_INTERVAL', 'ROLLCALL_CHECK_INTERVAL_SECONDS'],
    ['ROLLCALL_POLICY', 'ROLLCALL_POLICY_FILE'],
    ['ROLLCALL_PORT', 'PORT'],
    ['ROLLCALL_DATABASE_URL', 'DATABASE_URL'],
    ['DATABSE_URL', 'DATABASE_URL'],
  ])('refuses %s, and names %s', (given, meant) => {
    expect(() => readSettings({ [given]: 'x' })).toThrow(`${given} is not a setting. Did you mean ${meant}?`);
  });

  it("takes no notice of Kubernetes' variables, the command's, or other programs'", () => {
    const env = {
      ROLLCALL_SERVICE_HOST: '10.0.0.1',
      ROLLCALL_SERVICE_PORT: '3000',
      ROLLCALL_SERVICE_PORT_HTTP: '3000',
      ROLLCALL_PORT: 'tcp://10.0.0.1:3000',
      ROLLCALL_PORT_3000_TCP_ADDR: '10.0.0.1',
      ROLLCALL_REDIS_PORT: 'tcp://10.0.0.2:6379',
      ROLLCALL_URL: 'http://127.0.0.1:3000',
      ROLLCALL_TOKEN: 'x',
      ROLLCALL_GATEWAY_KEY: 'x',
      ROLLCALL_VERSION: '1',
      ROLLCALL_ACESS: '',
      HOST: 'x',
      SORT: 'x',
      REDIS_URI: 'x',
      REDIS_URL: 'redis://cache',
    };
    expect(readSettings(env).access).toBe('open');
  });

  it.each(['redis://:50%off@cache', 'redis://:a/b@cache', 'redis://cache/rollcall'])(
    'refuses REDIS_URL=%s',
    (url) => {
      expect(() => readSettings({ REDIS_URL: url })).toThrow(/REDIS_URL must be .*6379\/0.*percent-encoded/);
    },
  );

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
