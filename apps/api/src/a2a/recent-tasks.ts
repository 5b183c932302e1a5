import { promisify } from 'node:util';
import { constants, zstdCompressSync, zstdDecompress } from 'node:zlib';
import { Injectable, Logger, type OnModuleDestroy } from '@nestjs/common';
import { validate as isUuid } from 'uuid';
import { MINUTE_MS, QuietLog } from '@app/base';
import { Database, sql, type Sql, type StatementOptions } from '@app/database';
import { HiddenPlaces, type Viewer } from '@app/registry';

export const KEPT_SECONDS = 300;
/** What one replica stores for callers with a key, and as much again for those without. */
export const BYTES_PER_MINUTE = 32 * 1024 * 1024;
/** A row's header and index entry. */
const ROW_OVERHEAD_BYTES = 128;
const MAX_WAIT_MS = 250;

/** Far cheaper than the compression that Postgres would otherwise apply. */
const FAST = { params: { [constants.ZSTD_c_compressionLevel]: 1 } };
const decompress = promisify(zstdDecompress);

/** The finished tasks of our own agent, kept for a few minutes so that any replica can give them again. */
@Injectable()
export class RecentTasks implements OnModuleDestroy {
  private readonly log = new QuietLog(new Logger(RecentTasks.name));
  private readonly withKey = new Allowance();
  private readonly withoutKey = new Allowance();
  private readonly expiry = setInterval(() => void this.expire(), MINUTE_MS).unref();

  constructor(
    private readonly database: Database,
    private readonly hidden: HiddenPlaces,
  ) {}

  onModuleDestroy(): void {
    clearInterval(this.expiry);
  }

  expire(): Promise<void> {
    return this.write(sql`DELETE FROM recent_task WHERE expires_at < now()`);
  }

  /**
   * Never fails and barely waits: the caller is about to get the task itself, and that must not depend
   * on Postgres. A task past the allowance is not kept.
   */
  async keep(
    id: string,
    task: Uint8Array,
    { isTrusted, viewer }: { isTrusted: boolean; viewer: Viewer },
  ): Promise<void> {
    const allowance = isTrusted ? this.withKey : this.withoutKey;

    // Told the size, Zstandard sets up smaller tables.
    const content = zstdCompressSync(task, { ...FAST, pledgedSrcSize: task.length });
    if (!allowance.take(content.length + ROW_OVERHEAD_BYTES)) {
      this.log.warn('A task was not kept', "this minute's allowance is spent");
      return;
    }
    const { promise: overdue, resolve } = Promise.withResolvers<void>();
    const timer = setTimeout(resolve, MAX_WAIT_MS);
    const written = this.write(
      sql`
      INSERT INTO recent_task (id, content, viewer, expires_at)
      VALUES (${id}, ${content}, ${viewer}, now() + make_interval(secs => ${KEPT_SECONDS}))`,
      { prepare: true },
    );
    await Promise.race([written, overdue]);
    clearTimeout(timer);
  }

  /** A task is withheld if its caller could see something that this viewer cannot. */
  async find(id: string, viewer: Viewer): Promise<string | undefined> {
    if (!isUuid(id) || (await this.hidden.idsBeyond(viewer, 'recent_task', id)).length > 0) return undefined;
    const [row] = await this.database.query<{ content: Buffer }>(
      sql`SELECT content FROM recent_task WHERE id = ${id} AND expires_at > now()`,
    );
    return row && (await decompress(row.content)).toString();
  }

  private async write(statement: Sql, options?: StatementOptions): Promise<void> {
    await this.database
      .execute(statement, options)
      .catch((error: unknown) => this.log.warn('Tasks cannot be stored', error));
  }
}

/** What is left of this minute's bytes. */
class Allowance {
  private left = 0;
  private renewsAt = 0;

  /** Takes the bytes if they are there. */
  take(bytes: number): boolean {
    if (Date.now() >= this.renewsAt) {
      this.left = BYTES_PER_MINUTE;
      this.renewsAt = Date.now() + MINUTE_MS;
    }
    if (bytes > this.left) return false;
    this.left -= bytes;
    return true;
  }
}
