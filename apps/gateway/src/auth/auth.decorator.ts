import { type CanActivate, createParamDecorator, type ExecutionContext } from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import type { Response } from 'express';
import { mayAct } from '#domain/actor';
import { Refusal } from '#domain/refusals';
import type { Caller } from './auth.service.js';

/** `terminals` is the operators, and the viewers too if the config says so. */
export type Audience = 'anyone' | 'viewers' | 'terminals' | 'operators' | 'owner';

/** Who may use a route. One that does not say is open to nobody. */
export const AllowedFor = Reflector.createDecorator<Audience>();

export function checkAudience(caller: Caller | undefined, audience: Audience | undefined): void {
  if (audience === 'anyone') return;
  if (!caller) throw new Refusal('unauthorized');
  if (audience === undefined) throw new Refusal('not_found');
  if (audience === 'viewers') return;
  if (audience === 'terminals') {
    if (!caller.seesTerminals) throw new Refusal('operators_only');
  } else if (!mayAct(caller.actor)) throw new Refusal('read_only_actor');
  if (audience === 'owner' && caller.launches !== 'anything') throw new Refusal('owner_only');
}

export class AudienceGuard implements CanActivate {
  canActivate(context: ExecutionContext): boolean {
    checkAudience(callerIn(context), new Reflector().get(AllowedFor, context.getHandler()));
    return true;
  }
}

export const CurrentUser = createParamDecorator((_: unknown, context) => callerIn(context));

function callerIn(context: ExecutionContext): Caller | undefined {
  return context.switchToHttp().getResponse<Response<unknown, { caller?: Caller }>>().locals.caller;
}
