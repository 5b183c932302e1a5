import { createParamDecorator, type ExecutionContext } from '@nestjs/common';
import type { Call } from '@app/operations';
import type { AdmittedRequest } from '../http/access.guard.js';
import { readJsonObject } from '../http/body.js';

/** The caller, and as input the request's query, JSON body and path parameters together. */
export const RestCall = createParamDecorator(
  async (_data: unknown, context: ExecutionContext): Promise<Call> => {
    const request = context.switchToHttp().getRequest<AdmittedRequest>();
    const body = request.method === 'POST' ? await readJsonObject(request) : undefined;
    return { input: { ...request.query, ...body, ...request.params }, caller: request.caller };
  },
);
