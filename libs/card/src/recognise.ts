import type { Field } from './field.js';
import { parseProtocolVersion } from './generation.js';
import { describeType, isObject } from './json.js';
import { offersOnlyMcp } from './profile/interfaces.js';
import { skillsOf } from './profile/skills.js';

type Sign = (card: Field) => boolean;

/** Only A2A has these, so one is enough. A name and a URL are no sign: most other manifests have both. */
const STRONG_SIGNS: Sign[] = [
  (card) => card.get('supportedInterfaces').items().length > 0,
  (card) => card.first('defaultInputModes', 'defaultOutputModes').present,
  (card) => card.first('preferredTransport', 'additionalInterfaces').present,
  (card) => /^0\.[23]\.\d/.test(card.get('protocolVersion').text()),
  (card) =>
    card.get('capabilities').first('pushNotifications', 'stateTransitionHistory', 'extendedAgentCard')
      .present,
  (card) =>
    card
      .get('skills')
      .items()
      .some((skill) => skill.first('id', 'name').present),
];

/** Other formats have one of these now and then, so it takes two. */
const WEAK_SIGNS: Sign[] = [
  (card) => parseProtocolVersion(card.get('protocolVersion').label()) !== undefined,
  (card) => skillsOf(card).present,
  (card) => {
    const capabilities = card.get('capabilities');
    const isEmpty = isObject(capabilities.value) && capabilities.members().length === 0;
    return isEmpty || capabilities.first('streaming', 'extensions').present;
  },
  (card) => /^a2a\b/i.test(card.get('protocol').text()) || card.get('a2aVersion').present,
];

/** Why a JSON document is not an A2A card, in words that repeat none of it; undefined if it is one. */
export function whyNotACard(document: Field): string | undefined {
  if (!isObject(document.value)) return `it is ${describeType(document.value)}, and a card is an object`;
  if (offersOnlyMcp(document)) return 'the only interfaces that it offers are MCP';

  const shows = (sign: Sign) => sign(document);
  if (STRONG_SIGNS.some(shows) || WEAK_SIGNS.filter(shows).length >= 2) return undefined;
  return (
    'it lacks the fields that mark one, such as "skills" with ids and names, "supportedInterfaces", ' +
    '"defaultInputModes" or A2A\'s "capabilities"'
  );
}
