// Prisma's ORM commands, without the `prisma` package and the cloud tooling that it brings.
import { runOrmBin } from '@prisma/orm-toolchain/cli';

process.env.DO_NOT_TRACK = '1';
await runOrmBin();
