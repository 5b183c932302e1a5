import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { notFound, Problem } from '@app/base';
import { bySeverity, type Finding, readCard } from '@app/card';
import { Database, sql } from '@app/database';
import { pushedUrl, splitPushed } from '@app/discovery';
import type { PushedCard } from '@app/inspect';
import { viewerOf } from './audience.js';
import { HiddenPlaces } from './hidden-places.js';
import { readTeams } from './teams.js';

interface CardName {
  team: string;
  name: string;
}

const cardNotFound = () =>
  new Problem({
    status: 404,
    code: 'card-not-found',
    detail: 'The team has pushed no card under this name.',
    fix: 'Check the name, or push the card.',
  });

const MAX_FAULTS_NAMED = 3;

function cardInvalid(findings: Finding[]): Problem {
  const faults = findings
    .toSorted(bySeverity)
    .slice(0, MAX_FAULTS_NAMED)
    .map(({ message }) => message);
  return new Problem({
    status: 400,
    code: 'card-invalid',
    detail: `This card cannot be listed, so nothing was changed. ${faults.join(' ')}`,
    fix: 'Send the card itself as the body, with a name and an absolute endpoint. "rollcall validate" shows all there is to fix.',
  });
}

/** Holds the cards that teams push, as a site would serve them. They are listed only once a check has read them. */
@Injectable()
export class PushedCards {
  constructor(
    private readonly database: Database,
    private readonly hidden: HiddenPlaces,
  ) {}

  /** Refuses a card that could not be listed. Any other fault becomes a finding, as for a card that is served. */
  async put({ team, name }: CardName, bytes: Buffer): Promise<void> {
    const reading = readCard(bytes, { url: pushedUrl(team, name) });
    if (!reading.ok) throw cardInvalid(reading.findings);
    const hidden = await this.hidden.from(viewerOf({ teams: [team] }));
    for (const { url } of reading.card.profile.interfaces) hidden.requireAllowed(url);

    const stored = await this.database.execute(sql`
      INSERT INTO pushed_card (team, name, bytes)
      SELECT name, ${name}, ${bytes} FROM team WHERE name = ${team} FOR KEY SHARE
      ON CONFLICT (team, name) DO UPDATE SET bytes = excluded.bytes`);
    if (stored === 0) throw notFound('team', 'Check the name, or ask an admin to create the team.');
  }

  async get(card: CardName): Promise<Buffer> {
    const bytes = await this.bytesOf(card);
    if (!bytes) throw cardNotFound();
    return bytes;
  }

  async delete({ team, name }: CardName): Promise<void> {
    if ((await this.database.orm.PushedCard.where({ team, name }).deleteAndCount()) === 0)
      throw cardNotFound();
  }

  /** What a check needs. It reads the team each time, so that a prefix which is taken away counts at once. */
  async toCheck(cardUrl: string): Promise<PushedCard> {
    const card = splitPushed(cardUrl)!;
    const [bytes, teams] = await Promise.all([this.bytesOf(card), readTeams(this.database)]);
    return {
      bytes,
      isOffLimits: (await this.hidden.recent()).offLimitsToAgent(cardUrl, card.team),
      isCurrent: async () => isDeepStrictEqual(await this.bytesOf(card), bytes),
      hosts: new Set(teams.named(card.team)?.prefixes.map((prefix) => new URL(prefix).hostname)),
      owns: (url) => teams.ownerOf(url)?.name === card.team,
    };
  }

  private async bytesOf({ team, name }: CardName): Promise<Buffer | undefined> {
    const row = await this.database.orm.PushedCard.select('bytes').first({ team, name });
    return row ? Buffer.from(row.bytes) : undefined;
  }
}
