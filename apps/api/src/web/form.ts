import { createParamDecorator, type ExecutionContext } from '@nestjs/common';
import type { NodeRequest } from '@nestjs/platform-node';
import { readForm } from '../http/body.js';

export type Fields = Partial<Record<string, string>>;

/** The fields of a posted form. */
export const Form = createParamDecorator(
  async (_data: unknown, context: ExecutionContext): Promise<Fields> => {
    return Object.fromEntries(await readForm(context.switchToHttp().getRequest<NodeRequest>()));
  },
);
