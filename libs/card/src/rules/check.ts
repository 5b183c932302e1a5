import { count } from '@app/units';
import type { Field } from '../field.js';
import { bySeverity, type Finding } from '../finding.js';
import type { Generation } from '../generation.js';
import { MAX_FAULTS_PER_CHECK, MAX_FINDINGS_PER_RULE } from '../limits.js';
import type { Endpoint } from '../profile/interfaces.js';

/** A document that is meant as a card, and what has been worked out about it. */
export interface Subject {
  card: Field;
  generation: Generation;
  endpoints: Endpoint[];
}

export type Report = (finding: Finding) => void;
export type Check = (subject: Subject, report: Report) => void;

/** Gives the gravest findings first. A fault repeated all over a card is listed a few times, then counted. */
export function runChecks(checks: Check[], subject: Subject): Finding[] {
  const byRule = new Map<string, { listed: Finding[]; omitted: number }>();
  const report: Report = (finding) => {
    const group = byRule.get(finding.rule);
    if (!group) byRule.set(finding.rule, { listed: [finding], omitted: 0 });
    else if (group.listed.length < MAX_FINDINGS_PER_RULE) group.listed.push(finding);
    else group.omitted++;
  };
  for (const check of checks) runBounded(check, subject, report);

  for (const { listed, omitted } of byRule.values()) {
    const last = listed.at(-1);
    if (last && omitted > 0) last.message += ` Not listed: at least ${count(omitted)} more of this kind.`;
  }
  return [...byRule.values()].flatMap(({ listed }) => listed).sort(bySeverity);
}

const ENOUGH = new Error('The check has found enough faults.');

function runBounded(check: Check, subject: Subject, report: Report): void {
  let faults = 0;
  try {
    check(subject, (finding) => {
      report(finding);
      if (++faults === MAX_FAULTS_PER_CHECK) throw ENOUGH;
    });
  } catch (error) {
    if (error !== ENOUGH) throw error;
  }
}
