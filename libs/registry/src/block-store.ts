import type { Session } from '@app/database';
import { Blocklist, blockValuesFor } from './blocklist.js';

/** Every block, or only those that could cover any of these URLs. */
export async function readBlocklist({ orm }: Session, urls?: readonly string[]): Promise<Blocklist> {
  const blocks = orm.Block.select('kind', 'value');
  if (!urls) return new Blocklist(await blocks.all());
  const values = [...new Set(urls.flatMap(blockValuesFor))];
  return new Blocklist(await blocks.where(({ value }) => value.in(values)).all());
}
