import { prefixesOf } from './prefix.js';
import type { PolicyRule } from './schema.js';

type Inherited = 'requestsPerSecond' | 'checkIntervalSeconds' | 'robots' | 'credentials';

/** The operator's rules for URL prefixes. */
export class Policy {
  private readonly byPrefix: ReadonlyMap<string, PolicyRule>;
  private readonly keysInUse: ReadonlySet<string>;

  constructor(readonly rules: readonly PolicyRule[] = []) {
    this.byPrefix = new Map(rules.map((rule) => [rule.prefix, rule]));
    this.keysInUse = new Set(rules.flatMap(Object.keys));
  }

  /** The rule with the longest prefix among those that cover the URL and set this key. */
  ruleFor(url: string, key: Inherited): PolicyRule | undefined {
    if (!this.keysInUse.has(key)) return undefined;
    return prefixesOf(url)
      .map((prefix) => this.byPrefix.get(prefix))
      .find((rule) => rule?.[key] !== undefined);
  }

  /** The check interval that a rule sets for the agent whose card is at this URL. */
  intervalMsOf(cardUrl: string): number | undefined {
    const seconds = this.ruleFor(cardUrl, 'checkIntervalSeconds')?.checkIntervalSeconds;
    return seconds && seconds * 1000;
  }

  /** Whether a card served from `cardUrl` may have `endpoint` called with the operator's credentials. */
  lendsCredentials(endpoint: string, cardUrl: string): boolean {
    const rule = this.ruleFor(endpoint, 'credentials');
    if (!rule?.credentials) return false;
    const { cardsFrom } = rule.credentials;
    return (
      this.ruleFor(cardUrl, 'credentials') === rule ||
      prefixesOf(cardUrl).some((prefix) => cardsFrom.includes(prefix))
    );
  }
}
