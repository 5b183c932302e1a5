import { expect, it } from '@jest/globals';
import { parseClaimedHost } from './claimed-host.js';

it.each([
  [' Agents.Example.com. ', 'agents.example.com', 'https://agents.example.com'],
  ['https://bücher.example/', 'xn--bcher-kva.example', 'https://xn--bcher-kva.example'],
  ['someone.github.io', 'someone.github.io', 'https://someone.github.io'],
  ['http://gateway:8080', 'gateway', 'http://gateway:8080'],
  ['[::1]:8080', '[::1]', 'https://[::1]:8080'],
])('reads %j as the host %s', (text, host, origin) => {
  expect(parseClaimedHost(text)).toEqual({ host, origin });
});

it.each([
  'com',
  'co.uk',
  'github.io',
  '*.example.com',
  'example.com/team',
  'me@example.com',
  'ftp://example.com',
  '',
])('refuses a claim to %j', (text) => {
  expect(() => parseClaimedHost(text)).toThrow(expect.objectContaining({ code: 'host-unclaimable' }));
});
