import type { VettedUrl } from './url.js';

export type HeaderSet = Readonly<Record<string, string>>;

export interface Credentials {
  /** The headers to add, or a sentence on why there are none now. A token among `refused` is replaced if it can be. */
  headers(refused?: HeaderSet): Promise<HeaderSet | string>;
}

/** What the operator and owners have said about particular URLs. */
export interface EgressPolicy {
  /** A budget of the URL's own, in place of its host's. */
  rateAt(url: string): { key: string; perSecond: number } | undefined;
  ignoresRobots(target: VettedUrl): boolean | Promise<boolean>;
  /** The same object for all URLs that share them. */
  credentialsAt(url: string): Credentials | undefined;
  /** Whether a card served from `cardUrl` may have `endpoint` called with credentials. */
  lendsCredentials(endpoint: string, cardUrl: string): boolean;
}

export const NO_POLICY: EgressPolicy = {
  rateAt: () => undefined,
  ignoresRobots: () => false,
  credentialsAt: () => undefined,
  lendsCredentials: () => false,
};
