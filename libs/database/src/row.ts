import type { Scalars } from '@prisma/orm-postgres/components/runtime';
import type { models } from '../../../prisma/contract.js';

type Models = (typeof models)['public'];

/** What Prisma reads of a model by default. */
export type Row<Model extends keyof Models> = Scalars<Models[Model]>;
