import type { AgentInterface, Profile } from '../card.js';
import type { Field } from '../field.js';
import type { Generation } from '../generation.js';
import { distinct, fold } from '../text.js';
import { httpUrl } from './address.js';
import { readAuth } from './auth.js';
import { readPayment, readRequiredExtensions } from './extensions.js';
import { readSkills } from './skills.js';

const CAPABILITIES = ['streaming', 'pushNotifications', 'stateTransitionHistory', 'extendedAgentCard'];

export function readProfile(card: Field, generation: Generation, interfaces: AgentInterface[]): Profile {
  const provider = readProvider(card.get('provider'));
  const documentationUrl = httpUrl(card.get('documentationUrl').text());
  const skills = readSkills(card);
  return {
    name: card.get('name').text(),
    description: card.get('description').text(),
    version: card.get('version').label(),
    generation,
    ...(provider && { provider }),
    ...(documentationUrl && { documentationUrl }),
    interfaces,
    auth: readAuth(card),
    payment: readPayment(card, skills),
    requiredExtensions: readRequiredExtensions(card),
    capabilities: readCapabilities(card),
    inputModes: readModes(card.get('defaultInputModes'), generation),
    outputModes: readModes(card.get('defaultOutputModes'), generation),
    skills,
  };
}

function readProvider(provider: Field): Profile['provider'] {
  const organization = provider.first('organization', 'name').text() || provider.text();
  const url = httpUrl(provider.get('url').text());
  return organization ? { organization, ...(url && { url }) } : undefined;
}

/** Only A2A's own capabilities: publishers also put feature lists here, which no client acts on. */
function readCapabilities(card: Field): string[] {
  const capabilities = card.get('capabilities');
  const listed = new Set(capabilities.texts().map(fold));
  if (card.first('supportsAuthenticatedExtendedCard', 'supportsExtendedAgentCard').value === true) {
    listed.add(fold('extendedAgentCard'));
  }
  return CAPABILITIES.filter((name) => capabilities.get(name).value === true || listed.has(fold(name)));
}

/** 0.1 is the only generation with a default. */
const readModes = (modes: Field, generation: Generation): string[] =>
  generation === '0.1' && !modes.present ? ['text'] : distinct(modes.texts());
