import type { Finding } from '@app/card';
import { MIB } from '@app/units';
import type { Lead } from './frontier.js';
import { MAX_FINDINGS_PER_RULE, MAX_TEXT_BYTES } from './limits.js';
import { isMeantAsCard, type Miss, type MissReason } from './miss.js';
import type { Pointers } from './pointers.js';
import { type DiscoveryRule, discoveryRules } from './rules.js';

/** Failures that may pass, and so leave open what the URL holds. */
const PASSING = new Set<MissReason>([
  'deferred',
  'timeout',
  'server-error',
  'robots-unreachable',
  'dns-failed',
  'connect-failed',
  'connection-broken',
  'tls-failed',
]);

/** The findings of a walk: each said once, and only a few of each rule. */
export class Notes {
  /** Whether something was left unread that may have been, or led to, a card. */
  partial = false;
  private readonly byRule = new Map<string, Finding[]>();

  get findings(): Finding[] {
    return [...this.byRule.values()].flat();
  }

  /** A guess that fails is nobody's fault, unless what it found is plainly meant to be read. */
  ofDocument({ url, guess, depth }: Lead, read: Pointers | Miss): void {
    if (read.ok) {
      for (const fault of read.faults ?? []) this.tell('manifest-entry-skipped', fault, url);
      if (read.reply.truncated) {
        this.leaveOut('document-truncated', `Only the first ${MAX_TEXT_BYTES / MIB} MiB are read.`, url);
      }
    } else if (read.reason === 'too-large' || read.reason === 'manifest-malformed' || (!guess && depth > 0)) {
      this.leaveOut('document-unreadable', read.detail, url);
    } else if (read.reason === 'deferred') this.leaveOut('card-read-deferred', read.detail, read.url);
    else this.partial ||= !guess || PASSING.has(read.reason);
  }

  ofCard({ guess }: Lead, misses: Miss[]): void {
    const meant = misses.find(isMeantAsCard);
    const told = meant ?? (guess ? undefined : misses[0]);
    for (const finding of told?.findings ?? []) this.add(finding);
    this.partial ||= !guess && misses.some(({ reason }) => PASSING.has(reason));
  }

  private add(finding: Finding): void {
    const same = this.byRule.get(finding.rule) ?? [];
    const isRepeat = same.some(({ message, url }) => message === finding.message && url === finding.url);
    if (isRepeat || same.length === MAX_FINDINGS_PER_RULE) return;
    this.byRule.set(finding.rule, [...same, finding]);
  }

  tell(rule: DiscoveryRule, message: string, url?: string): void {
    this.add({ ...discoveryRules.finding(rule, '', message), url });
  }

  leaveOut(rule: DiscoveryRule, message: string, url?: string): void {
    this.partial = true;
    this.tell(rule, message, url);
  }
}
