import { type CanActivate, type ExecutionContext, Injectable } from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import type { NodeRequest } from '@nestjs/platform-node';
import { type AccessRule, Caller, Gatekeeper } from '@app/access';

/** Declares what a route asks of its caller. A route that declares nothing is refused to everyone. */
export const Access = Reflector.createDecorator<AccessRule>();

export interface AdmittedRequest extends NodeRequest {
  caller: Caller;
}

const NOBODY = new Caller({ kind: 'anonymous' }, []);

/** The one guard in front of every route of every interface. It runs before any body is read. */
@Injectable()
export class AccessGuard implements CanActivate {
  constructor(
    private readonly reflector: Reflector,
    private readonly gatekeeper: Gatekeeper,
  ) {}

  async canActivate(context: ExecutionContext): Promise<boolean> {
    const rule = this.reflector.get<AccessRule | undefined>(Access.KEY, context.getHandler());
    if (rule === undefined) return false;
    const request = context.switchToHttp().getRequest<AdmittedRequest>();
    request.caller =
      rule === 'public'
        ? NOBODY
        : await this.gatekeeper.admit(
            { authorization: request.headers.authorization, address: request.ip },
            rule,
          );
    return true;
  }
}
