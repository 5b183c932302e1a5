import { readCard, serialiseCard, type Card, type Finding } from '@app/card';

export interface CardReport {
  /** Absent if the document could not be listed. */
  card?: Card;
  findings: Finding[];
}

/** Validates a pasted card, as text or already parsed, with no request. */
export function inspectCard(source: string | object): CardReport {
  const reading = readCard(typeof source === 'string' ? source : serialiseCard(source));
  return reading.ok ? { card: reading.card, findings: reading.findings } : { findings: reading.findings };
}
