import type { Status } from '@app/base';
import type { Finding } from '@app/card';
import type { Provenance } from '@app/discovery';
import type { Zone } from '@app/egress';
import type { ProbePlan, ProbeTarget } from '@app/probe';

/** What one check leaves for the next. Plain JSON, stored without being looked into. */
export type CheckMemory = {
  origin: ListingOrigin;
  copy: CardCopy;
  interfaces: ProbedInterfaces;
};

/** Has the next check read the card whatever its validators and lifetime say. */
export const withFullReadNext = (memory: CheckMemory): CheckMemory => ({
  ...memory,
  copy: { ...memory.copy, readAt: 0 },
});

/** How the agent came to be listed, which its rechecks inherit. */
export type ListingOrigin = {
  /** The innermost zone that the card may be read from. */
  reach: Zone;
  foundBy: Provenance;
};

/** Enough about the last good card to tell, without parsing, that it is served as before. */
export type CardCopy = {
  /** Of the bytes. */
  digest: string;
  /** Of the content: `Card.hash`. */
  hash: string;
  /** Set if the content differed from that of the reading before. */
  changed?: true;
  zone: Zone;
  servedFrom?: string;
  /** When the card was last read unconditionally, or missed in its manifest, in ms since the epoch. */
  readAt: number;
  cache?: CacheState;
};

export type CacheState = {
  etag?: string;
  lastModified?: string;
  /** In ms since the epoch. */
  freshUntil?: number;
};

/** The card's interfaces, as far as they are probed. */
export type ProbedInterfaces = {
  /** How many the card has in all. */
  total: number;
  /** The best first. */
  probed: ProbedInterface[];
};

export type ProbedInterface = {
  /** Its place among the card's interfaces. */
  index: number;
  target: ProbeTarget;
  status: Status;
  plan?: ProbePlan;
  /** From its last probe. Not kept for the best interface, which every check probes. */
  findings?: Finding[];
  /** Why the whole decision table is still to be run on it. */
  due?: 'new-card' | 'review';
};
