import type { IncomingMessage } from 'node:http';
import type { Identity } from '#contracts/api/access';
import { type Actor, isOwner, mayAct } from '#domain/actor';
import { Refusal } from '#domain/refusals';
import type { Bearer } from './token.service.js';

export interface Caller extends Bearer, Identity {
  readonly actor: Actor;
}

/** `AuthGuard` sets `user` on every route that is not public. */
export type AuthenticatedRequest = IncomingMessage & { user?: Caller };

/** Each includes those after it. `terminals` is the operators, and the viewers too if the config says so. */
export type Audience = 'viewers' | 'terminals' | 'operators' | 'ownerOrBrowser' | 'owner';

export function checkAudience(caller: Caller, audience: Audience): void {
  if (audience === 'viewers') return;
  if (audience === 'terminals') {
    if (!caller.seesTerminals) throw new Refusal('operators_only');
  } else if (!mayAct(caller.actor)) throw new Refusal('read_only_actor');
  if (audience === 'ownerOrBrowser' && !isOwner(caller.actor)) throw new Refusal('owner_only');
  if (audience === 'owner' && caller.launches !== 'anything') throw new Refusal('owner_only');
}
