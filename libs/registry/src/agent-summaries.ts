import { Injectable } from '@nestjs/common';
import { NIL } from 'uuid';
import { z } from 'zod';
import { type OwnedHost, REMOVAL_REASONS } from '@app/base';
import { bySeverity, type Finding, findingSchema } from '@app/card';
import { Database, sql, type Sql } from '@app/database';
import { agentSchema } from './agent.js';
import { seenBy, type Viewer } from './audience.js';
import { healthOf, type HealthRecord, isFault } from './health-record.js';
import type { Listing } from './listing.js';
import { agentNotFound, agentRemoved, type Removal } from './removal.js';
import { reviewFinding } from './review.js';
import { isOnPort } from './teams.js';

const EXAMPLE_TIME = '2027-01-02T09:00:00.000Z';

export const agentSummarySchema = agentSchema
  .pick({ id: true, name: true, host: true, cardUrl: true, team: true, visibility: true, review: true })
  .extend({
    health: agentSchema.shape.health.nullable().describe('Null while it is removed.'),
    toFix: z.int().describe('How many errors and warnings it has. A rejection counts as one.'),
    worstFinding: findingSchema.nullable().describe('The first of those.'),
    removal: z
      .object({
        reason: z.string().describe(
          `One of ${Object.keys(REMOVAL_REASONS)
            .map((reason) => `\`${reason}\``)
            .join(', ')}.`,
        ),
        detail: z.string(),
        at: z.iso.datetime(),
        restorable: z.boolean().describe('Whether this caller may undo it.'),
      })
      .meta({
        id: 'Removal',
        examples: [
          { reason: 'missing', detail: agentRemoved('missing').message, at: EXAMPLE_TIME, restorable: false },
        ],
      })
      .nullable(),
  })
  .meta({ id: 'AgentSummary', description: 'How an agent stands, for those who look after it.' });

export type AgentSummary = z.infer<typeof agentSummarySchema>;

export const summaryGroupSchema = z.enum(['failing', 'to-fix', 'removed', 'listed']);
export type SummaryGroup = z.infer<typeof summaryGroupSchema>;

/** Who reads summaries. */
interface Reader {
  viewer: Viewer;
  /** The removals that they may undo. */
  undoable: readonly Removal[];
}

/** One group of the agents of some teams, or of a host's owner. */
interface OwnAgents extends Reader {
  teams: readonly string[];
  claim?: OwnedHost;
  group: SummaryGroup;
}

/** The index `agent_team` has every column that these name. */
const GROUPS: Record<SummaryGroup, Sql> = {
  failing: sql`removal IS NULL AND is_failing`,
  'to-fix': sql`removal IS NULL AND has_fault`,
  removed: sql`removal <> 'merged'`,
  listed: sql`removal IS NULL`,
};

type SummaryRow = Pick<
  Listing,
  | 'id'
  | 'host'
  | 'cardUrl'
  | 'team'
  | 'visibility'
  | 'review'
  | 'reviewReason'
  | 'cardFindings'
  | 'removal'
  | 'removedAt'
> & { name: string; healthRecord: HealthRecord };

/** Reads agents, removed ones included, without their cards. */
@Injectable()
export class AgentSummaries {
  constructor(private readonly database: Database) {}

  async get(id: string, reader: Reader): Promise<AgentSummary> {
    const [summary] = await this.read(sql`id = ${id} AND ${seenBy(reader.viewer)}`, reader);
    if (!summary) throw agentNotFound();
    return summary;
  }

  page(afterId: string | undefined, limit: number, own: OwnAgents): Promise<AgentSummary[]> {
    const rest = sql`SELECT id FROM agent WHERE ${matching(own)} AND id > ${afterId ?? NIL}`;
    // Asked plainly, Postgres walks the whole registry in order, in the hope of meeting enough of them soon.
    const earliest = own.claim
      ? sql`(${rest} OFFSET 0)`
      : sql`unnest(${own.teams}::text[]) wanted, LATERAL (${rest} AND team = wanted ORDER BY team, id LIMIT ${limit})`;
    const ids = sql`SELECT id FROM ${earliest} own ORDER BY id LIMIT ${limit}`;
    return this.read(sql`id = ANY(ARRAY(${ids})) ORDER BY id`, own);
  }

  async count(own: OwnAgents): Promise<number> {
    const [row] = await this.database.query<{ count: number }>(
      sql`SELECT count(*)::int FROM agent WHERE ${matching(own)}`,
    );
    return row?.count ?? 0;
  }

  private async read(condition: Sql, { undoable }: Reader): Promise<AgentSummary[]> {
    const rows = await this.database.query<SummaryRow>(sql`
      SELECT id, left(profile ->> 'name', 200) AS name, host, card_url AS "cardUrl", team, visibility, review,
             review_reason AS "reviewReason", card_findings AS "cardFindings", removal, removed_at AS "removedAt",
             health_record AS "healthRecord"
      FROM agent JOIN check_state USING (id) WHERE ${condition}`);
    return rows.map((row) => summaryOf(row, undoable));
  }
}

/** `Caller.looksAfter`, in SQL. A team is in the audience of all its agents, but a host's owner is not. */
function matching({ teams, claim, group, viewer }: OwnAgents): Sql {
  const isOwn = claim
    ? sql`host = ${claim.host} AND team IS NULL AND visibility = 'everyone' AND ${isOnPort(claim)} AND ${seenBy(viewer)}`
    : sql`team = ANY(${teams})`;
  return sql`${isOwn} AND ${GROUPS[group]}`;
}

function summaryOf(row: SummaryRow, undoable: readonly Removal[]): AgentSummary {
  const { reviewReason, cardFindings, removal, removedAt, healthRecord, ...named } = row;
  const rejection = reviewFinding({ review: row.review, reviewReason: reviewReason ?? undefined });
  const faults: Finding[] = [rejection ?? [], healthRecord.evidence.findings, cardFindings]
    .flat()
    .filter(isFault)
    .sort(bySeverity);
  return {
    ...named,
    health: removal ? null : healthOf(healthRecord),
    toFix: faults.length,
    worstFinding: faults[0] ?? null,
    removal: removal && {
      reason: removal,
      detail: agentRemoved(removal).message,
      at: removedAt!.toISOString(),
      restorable: undoable.includes(removal),
    },
  };
}
