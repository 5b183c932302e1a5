// A thread that applies the migrations and ends, which gives back the memory that Prisma's migrator takes.
import { workerData } from 'node:worker_threads';
import family from '@prisma/orm-family-sql/family/control';
import adapter from '@prisma/orm-target-postgres/adapter/control';
import postgresDriver from '@prisma/orm-target-postgres/driver/control';
import target from '@prisma/orm-target-postgres/target/control';
import { createControlClient } from '@prisma/orm-toolchain/cli/control-api';

export interface Migration {
  databaseUrl: string;
  /** For each new connection. */
  firstStatement: string;
  contract: unknown;
  root: string;
}

const { databaseUrl, firstStatement, contract, root } = workerData as Migration;

/** Prisma sends its settings as start-up options, which PgBouncer refuses. This sets them once connected. */
const driver: typeof postgresDriver = {
  ...postgresDriver,
  async create(connection, { sessionSettings = {}, ...options } = {}) {
    const session = await postgresDriver.create(connection, options);
    await session.query(firstStatement);
    for (const setting of Object.entries(sessionSettings))
      await session.query('SELECT set_config($1, $2, false)', setting);
    return session;
  },
};

const control = createControlClient({ family, target, adapter, driver, connection: databaseUrl });
try {
  const result = await control.migrate({
    contract,
    migrationsDir: `${root}/prisma/migrations`,
    invocation: { cwd: root, configPath: undefined, dbGiven: true },
  });
  if (!result.ok) throw new Error([result.failure.message, result.failure.why].filter(Boolean).join(': '));
} finally {
  await control.close();
}
