import type { Finding, Profile } from '@app/card';
import type { Session } from '@app/database';
import type { CardDocument } from '@app/discovery';
import { siteOf } from '@app/egress';
import { Blocklist, blockValuesFor } from './blocklist.js';
import type { Check } from './check.js';
import { type Listing, TAKEDOWNS } from './listing.js';
import type { Quota, QuotaLimits } from './quota.js';
import { dropCharges, dropHistory, readQuota, saveCharges } from './quota-store.js';
import { admissionRules } from './rules.js';

const hostOf = ({ cardUrl }: CardDocument) => new URL(cardUrl).hostname;
const urlsOf = ({ cardUrl, servedFrom }: CardDocument) => (servedFrom ? [cardUrl, servedFrom] : [cardUrl]);

/** Equal bytes are different agents where an endpoint is relative. */
const contentKey = (host: string, hash: string, { interfaces }: Profile) =>
  JSON.stringify([host, hash, interfaces.map(({ url }) => url)]);

/** The content keys of the agents that were taken down and that any of these cards may repeat. */
async function readTakedowns({ orm }: Session, documents: readonly CardDocument[]): Promise<Set<string>> {
  if (documents.length === 0) return new Set();
  const agents = await orm.Agent.where(({ removedAt }) => removedAt.isNotNull())
    .where(({ removal }) => removal.in([...TAKEDOWNS]))
    .where(({ host }) => host.in(documents.map(hostOf)))
    .where(({ cardHash }) => cardHash.in(documents.map(({ card }) => card.hash)))
    .select('host', 'cardHash', 'profile')
    .all();
  return new Set(agents.map(({ host, cardHash, profile }) => contentKey(host, cardHash, profile as Profile)));
}

/** The blocks that could cover any of these URLs. */
export async function readBlocklist({ orm }: Session, urls: readonly string[]): Promise<Blocklist> {
  const values = [...new Set(urls.flatMap(blockValuesFor))];
  return new Blocklist(await orm.Block.where(({ value }) => value.in(values)).all());
}

/** What one transaction's checks must get past to be listed: blocks, takedowns and the quota. It also knows who owns what. */
export class Admission {
  private readonly charged = new Set<string>();
  private readonly released = new Set<string>();
  private readonly trimmed = new Set<string>();

  private constructor(
    private readonly blocks: Blocklist,
    private readonly takedowns: ReadonlySet<string>,
    private readonly quota: Quota,
    private readonly ownedHosts: ReadonlySet<string>,
  ) {}

  /** `known` are the agents that the checks may turn out to be about. Needs the listings lock. */
  static async read(
    transaction: Session,
    checks: readonly Check[],
    known: readonly Listing[],
    limits: QuotaLimits,
  ): Promise<Admission> {
    const documents = checks.flatMap(({ observation }) => observation.document ?? []);
    const hosts = documents.map(hostOf);
    const urls = [...documents.flatMap(urlsOf), ...known.map(({ cardUrl }) => cardUrl)];
    const blocks = await readBlocklist(transaction, urls);
    const quota = await readQuota(transaction, limits, {
      ids: hosts.length === 0 ? [] : known.map(({ id }) => id),
      sites: hosts.map(siteOf),
      unkeyed: checks.some(({ unkeyed }) => unkeyed),
    });
    const owners = transaction.orm.Claim.where({ state: 'verified' }).where(({ host }) => host.in(hosts));
    const owned = hosts.length === 0 ? [] : await owners.select('host').all();
    const takedowns = await readTakedowns(transaction, documents);
    return new Admission(blocks, takedowns, quota, new Set(owned.map(({ host }) => host)));
  }

  isBlocked({ cardUrl }: Listing): boolean {
    return this.blocks.covers(cardUrl);
  }

  isOwned(document: CardDocument): boolean {
    return this.ownedHosts.has(hostOf(document));
  }

  blockOn(document: CardDocument): Finding | undefined {
    return urlsOf(document).some((url) => this.blocks.covers(url)) ? blocked() : undefined;
  }

  /** Many servers give one card under any number of URLs, so anyone could list it again by respelling its own. */
  repeatsTakedown(document: CardDocument): boolean {
    return this.takedowns.has(contentKey(hostOf(document), document.card.hash, document.card.profile));
  }

  /** Takes room for the card that a check has read, or gives the finding that says there is none. */
  charge(check: Check, cardBytes: number, listing: Listing, earlier?: Listing): Finding | undefined {
    const { id, site } = listing;
    if (earlier ? !this.quota.covers(id) : !check.unkeyed) return undefined;
    const isScheduled = check.subject !== undefined && 'lease' in check.subject;
    if (!isScheduled && !check.unkeyed) {
      this.quota.release(id);
      this.released.add(id);
      return undefined;
    }

    const isNewVersion = listing.revision !== earlier?.revision;
    const ruling = this.quota.take({ id, site, cardBytes, isNewVersion });
    if ('exceeds' in ruling) {
      const message = `Without a key, this registry lists at most ${ruling.exceeds}, and has no room for this card.`;
      return admissionRules.finding('quota-exceeded', '', message);
    }
    this.charged.add(id);
    if (ruling.dropsHistory) this.trimmed.add(id);
    return undefined;
  }

  /** To be called once the versions are stored. */
  async save(transaction: Session): Promise<void> {
    await dropHistory(transaction, [...this.trimmed]);
    await saveCharges(transaction, [...this.charged]);
    await dropCharges(transaction, [...this.released]);
  }
}

export function blocked(): Finding {
  return admissionRules.finding('agent-blocked', '', "This registry's operator has blocked this card.");
}
