import type { Finding } from '@app/card';
import type { Visit, Zone } from '@app/egress';
import { CardReader } from './card-reader.js';
import type { FetchRecord } from './document.js';
import { documentAt, entrancesOf, movedHome, standsForSite } from './entrances.js';
import { retryAfterOf, type Miss, type MissReason } from './miss.js';
import { cardAt, faultsAmong, ownCard, type Search } from './own-card.js';
import { discoveryRules } from './rules.js';
import type { Target } from './target.js';
import { Trail } from './trail.js';
import { Walk, type WalkOptions } from './walk.js';

/** Failures that may mean no more than that the site uses the other scheme. */
const SILENCES = new Set<MissReason>(['tls-failed', 'connection-broken', 'address-refused', 'url-invalid']);

interface DiscoveryOptions extends WalkOptions {
  /** The innermost zone that the target may be in. */
  reach: Zone;
  /** Take the target for a card's own URL, and look nowhere else. */
  cardOnly?: boolean;
  onFetch?: (record: FetchRecord) => void;
}

export interface Discovery {
  /** About the site, and about documents that cannot be listed. */
  findings: Finding[];
  fetches: FetchRecord[];
  /** Whether the last request got no answer, as it would if our own network had failed meanwhile. */
  endsInSilence: boolean;
  /** Set when the site asked us to come back later and no card could be read. */
  retryAfterMs?: number;
}

/** What one spelling of the target gives, before any link is followed. */
interface Approach extends Search {
  url: string;
  walk: Walk;
}

/** Finds the cards that a target leads to, and hands each to `onReading` as it goes. */
export async function discover(
  visit: Visit,
  { url, httpUrl }: Target,
  options: DiscoveryOptions,
): Promise<Discovery> {
  const trail = new Trail(options.onFetch);
  const guessedOrigin = httpUrl && new URL(httpUrl).origin;
  const reader = new CardReader(visit, { reach: options.reach, guessedOrigin, trail });

  let approach = await approachAt(url, visit, reader, options);
  if (httpUrl && isFruitless(approach) && !trail.isPublic) {
    const plain = await approachAt(httpUrl, visit, reader, options);
    const misses = ofSchemeInUse(approach.misses, plain.misses);
    approach = { ...(isFruitless(plain) && !plain.walk.hasRead ? approach : plain), misses };
  }

  const home = !options.cardOnly && isFruitless(approach) && movedHome(approach.url, reader);
  if (home) {
    const moved = await approachAt(home, visit, reader, options);
    if (!isFruitless(moved)) approach = moved;
  }

  const { sighting, misses, walk } = approach;
  if (sighting) walk.identifiers.label(sighting);
  await options.onReading({ sighting, missedUrls: reader.missedUrls(), reader, isOwn: true, foreign: false });
  await walk.finish(sighting?.hit);

  const { findings } = walk.notes;
  const report = { fetches: trail.fetches, endsInSilence: trail.endsInSilence };
  if (sighting || walk.found > 0) {
    return { ...report, findings: [...explain(faultsAmong(misses, approach.url)), ...findings] };
  }
  const retryAfterMs = retryAfterOf(misses) ?? trail.retryAfterMs;
  const causes = misses.length > 0 ? explain(misses) : [leadsNowhere(approach.url)];
  return { ...report, findings: distinct([...causes, ...findings]), retryAfterMs };
}

async function approachAt(
  url: string,
  visit: Visit,
  reader: CardReader,
  options: DiscoveryOptions,
): Promise<Approach> {
  const walk = new Walk(visit, reader, url, options);
  if (options.cardOnly) return { url, walk, ...(await cardAt(url, reader)) };
  const document = await documentAt(url, reader);
  if (document) return { url, walk, misses: await walk.enter([document], []) };

  const search = await ownCard(url, reader);
  if (standsForSite(url, reader, search.sighting)) {
    await walk.enter(entrancesOf(url, reader), [
      ...(search.sighting?.askedUrls ?? []),
      ...reader.missedUrls(),
    ]);
  }
  return { url, walk, ...search };
}

const isFruitless = ({ sighting, walk, misses }: Approach) =>
  !sighting && !walk.hasLeads && retryAfterOf(misses) === undefined;

const leadsNowhere = (url: string): Finding => ({
  ...discoveryRules.finding(
    'card-not-found',
    '',
    'The document leads to no card that can be listed.',
    'Link to each card by its URL. In a manifest, give its entry the type `application/a2a-agent-card+json`.',
  ),
  url,
});

const distinct = (findings: Finding[]) => [
  ...new Map(
    findings.map((finding) => [`${finding.url} ${finding.path} ${finding.message}`, finding]),
  ).values(),
];

/** Leaves out the failures of a scheme that the site plainly does not use. */
function ofSchemeInUse(secure: Miss[], plain: Miss[]): Miss[] {
  const isAnswer = ({ reason, unconnected }: Miss) => !unconnected && !SILENCES.has(reason);
  const answers = plain.filter(isAnswer);
  // A TLS port meets plain http with 400, or by hanging up on the request for robots.txt.
  const speaksPlain = answers.some(({ status, reason }) => status !== 400 && reason !== 'robots-unreachable');
  return [...(speaksPlain ? secure.filter(isAnswer) : secure), ...answers];
}

/** Says each kind of failure once, for the first URL that had it. */
function explain(misses: Miss[]): Finding[] {
  const kinds = Map.groupBy(misses, ({ findings }) => findings[0]?.rule);
  return [...kinds.values()].flatMap(([first]) => first?.findings ?? []);
}
