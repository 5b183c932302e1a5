import { definePrismaConfig } from '@prisma/cli-engine';
import { defineConfig } from '@prisma/orm-postgres/config';

export default definePrismaConfig({
  orm: defineConfig({
    contract: './prisma/contract.prisma',
    migrations: { dir: 'prisma/migrations' },
    db: { connection: process.env.DATABASE_URL },
  }),
});
