import type { Profile } from './card.js';
import type { Field } from './field.js';

export type Generation = Profile['generation'];
export type ProtocolVersion = Exclude<Generation, 'hybrid'>;

/** The released version that a claim stands for. Patch numbers do not count (A2A 1.0 §3.6), and any 1.x is 1.0. */
export function parseProtocolVersion(claim: string): ProtocolVersion | undefined {
  const [, major] = /^v?(1|0\.[123])(?:[.-][\w.-]{0,20})?$/i.exec(claim) ?? [];
  if (major === '1') return '1.0';
  return major === '0.1' || major === '0.2' || major === '0.3' ? major : undefined;
}

/** The card's shape, which its claimed version may contradict. */
export function generationOf(card: Field): Generation {
  const hasUrl = card.get('url').text() !== '';
  const interfaces = card.get('supportedInterfaces');
  if (interfaces.items().length > 0) return hasUrl ? 'hybrid' : '1.0';
  if (interfaces.present && !hasUrl) return '1.0';

  const claimed = parseProtocolVersion(card.get('protocolVersion').label());
  if (claimed) return claimed === '1.0' ? '0.3' : claimed;

  const since02 = card.first('securitySchemes', 'security', 'preferredTransport');
  if (since02.present || card.get('capabilities').get('extensions').present) return '0.2';
  // With nothing to go by, clients assume 0.3 (A2A 1.0 §3.6).
  return card.get('authentication').present ? '0.1' : '0.3';
}
