import { z } from 'zod';

export const findingSchema = z
  .object({
    rule: z.string(),
    severity: z
      .enum(['error', 'warning', 'advice'])
      .describe('`error`: a caller who follows the card fails.'),
    path: z.string().describe('A JSON Pointer into the card; empty for the whole card or the site.'),
    message: z.string().describe('What was seen.'),
    fix: z.string(),
    url: z.string().optional().describe('The document concerned, where a report covers several.'),
  })
  .meta({ id: 'Finding' });

export type Finding = z.infer<typeof findingSchema>;

export interface Rule {
  severity: Finding['severity'];
  /** What the rule looks for, in one sentence, for the reference. */
  summary: string;
  /** The section of a specification that it rests on, if any. */
  spec?: string;
  fix: string;
}

export interface RuleSet<Id extends string = string> {
  readonly rules: Readonly<Record<Id, Rule>>;
  /** `fix` replaces the rule's general advice where something more exact can be said. */
  finding(this: void, rule: Id, path: string, message: string, fix?: string): Finding;
}

/** Declares a group of rules. The one table feeds findings and the generated reference. */
export function defineRules<Id extends string>(rules: Record<Id, Rule>): RuleSet<Id> {
  return {
    rules,
    finding: (rule, path, message, fix = rules[rule].fix) => ({
      rule,
      severity: rules[rule].severity,
      path,
      message,
      fix,
    }),
  };
}

const SEVERITY_ORDER = { error: 0, warning: 1, advice: 2 };

export function bySeverity(a: Finding, b: Finding): number {
  return SEVERITY_ORDER[a.severity] - SEVERITY_ORDER[b.severity];
}
