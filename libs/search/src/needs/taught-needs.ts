import { Injectable } from '@nestjs/common';
import { validate as isUuid, v7 as uuid } from 'uuid';
import { z } from 'zod';
import { notFound, Problem } from '@app/base';
import { announce, Database, type Row, sql } from '@app/database';
import { labelKey } from '../text/fold.js';
import { withoutFrame } from '../text/frames.js';

export const MAX_NEEDS_OF_AN_AGENT = 50;
export const MAX_NEED_CHARS = 500;

/** Announced whenever a need is taught or forgotten. */
export const NEEDS_TOPIC = 'rollcall_needs';

export const needSchema = z
  .object({ id: z.string(), agentId: z.string(), text: z.string(), createdAt: z.iso.datetime() })
  .meta({
    id: 'TaughtNeed',
    description: 'A need that should find an agent.',
    examples: [
      {
        id: '019b7e52-1c00-7a3e-9d41-5f0c2b8e6a17',
        agentId: '019b7e52-6f1c-7a3e-9d41-5c2f8b0a7e13',
        text: 'My delivery never came',
        createdAt: '2027-01-02T09:00:00.000Z',
      },
    ],
  });

type Need = z.infer<typeof needSchema>;

export interface StoredNeed {
  id: string;
  agentId: string;
  text: string;
  /** The fingerprint of the model that made the vector, or that could make none of this text. */
  model?: string;
  vector?: Int8Array;
}

/** Equal for texts that differ only in frame, case, accents, spacing or punctuation, as an exact match in search is. */
export const needKey = (text: string): string => labelKey(withoutFrame(text));

/** The `taught_need` table. */
@Injectable()
export class TaughtNeeds {
  constructor(private readonly database: Database) {}

  /** A need that the agent has already is given back as it is. */
  teach(agentId: string, text: string): Promise<Need> {
    return this.database.transaction(async (transaction) => {
      // This locks the topic's counter, so needs that are taught at once cannot pass the limit together.
      await announce(transaction, NEEDS_TOPIC);
      const { TaughtNeed } = transaction.orm;
      const taught = await TaughtNeed.where({ agentId }).all();
      const same = taught.find((need) => needKey(need.text) === needKey(text));
      if (!same && taught.length >= MAX_NEEDS_OF_AN_AGENT) throw tooManyNeeds();
      return toNeed(same ?? (await TaughtNeed.create({ id: uuid(), agentId, text, createdAt: new Date() })));
    });
  }

  async forget(agentId: string, id: string): Promise<void> {
    if (!isUuid(id) || (await this.delete({ agentId, id })) === 0)
      throw notFound('need', "Take the id from the list of this agent's needs.");
  }

  async forgetAll(agentId: string): Promise<void> {
    await this.delete({ agentId });
  }

  async page(afterId: string | undefined, limit: number, agentId: string): Promise<Need[]> {
    const ofAgent = this.database.orm.TaughtNeed.where({ agentId });
    const rows = await (afterId ? ofAgent.where(({ id }) => id.gt(afterId)) : ofAgent)
      .orderBy(({ id }) => id.asc())
      .limit(limit)
      .all();
    return rows.map(toNeed);
  }

  async count(agentId: string): Promise<number> {
    const ofAgent = this.database.orm.TaughtNeed.where({ agentId });
    return (await ofAgent.aggregate((all) => ({ total: all.count() }))).total;
  }

  /** For each agent that has needs, a text that changes whenever they do. */
  async versions(): Promise<Map<string, string>> {
    const rows = await this.database.query<{ agentId: string; version: string }>(sql`
      SELECT agent_id AS "agentId", sum(uuid_hash_extended(id, 0)) AS version FROM taught_need GROUP BY agent_id`);
    return new Map(rows.map(({ agentId, version }) => [agentId, version]));
  }

  async read(agentIds: readonly string[]): Promise<StoredNeed[]> {
    const rows = await this.database.query<Omit<Row<'TaughtNeed'>, 'createdAt'>>(sql`
      SELECT id, agent_id AS "agentId", text, model, vector FROM taught_need
      WHERE agent_id = ANY(${agentIds}) ORDER BY id`);
    return rows.map(({ id, agentId, text, model, vector }) => ({
      id,
      agentId,
      text,
      model: model ?? undefined,
      vector: vector ? new Int8Array(vector) : undefined,
    }));
  }

  async saveVector({ id, model, vector }: StoredNeed): Promise<void> {
    await this.database.execute(sql`
      UPDATE taught_need SET model = ${model}, vector = ${vector ? Buffer.from(vector) : null} WHERE id = ${id}`);
  }

  private delete(which: { agentId: string; id?: string }): Promise<number> {
    return this.database.transaction(async (transaction) => {
      await announce(transaction, NEEDS_TOPIC);
      return transaction.orm.TaughtNeed.where(which).deleteAndCount();
    });
  }
}

function toNeed({ id, agentId, text, createdAt }: Row<'TaughtNeed'>): Need {
  return { id, agentId, text, createdAt: createdAt.toISOString() };
}

function tooManyNeeds(): Problem {
  return new Problem({
    status: 409,
    code: 'too-many-needs',
    detail: `The agent has been taught ${MAX_NEEDS_OF_AN_AGENT} needs, which is the most.`,
    fix: 'Have search forget one of them first.',
  });
}
