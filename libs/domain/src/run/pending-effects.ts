import type { OfProcess } from './model/events.js';
import { gateRequestsOf } from './prompts/gate-hooks.js';
import type { GateRequest, HookCall } from './model/hook.js';
import type { CommitRequest } from './model/plan-branch.js';
import { pendingCommit } from './plans/branch.js';
import type { Dependency } from './plans/briefing.js';
import { isOutputPending } from './model/plan-state.js';
import { dependenciesOf } from './plans/schedule.js';
import { findingsFor } from './plans/send-back.js';
import type { Delivery, Run } from './model/state.js';

type OfHostedProcess = OfProcess & { readonly hosting: string };

/**
 * What the journal says the runner must be told. Each is safe to repeat, so the supervisor repeats it until the
 * journal no longer calls for it, which is also all that recovery needs. A write is never among them: it is sent once.
 */
export type PendingEffect = { readonly key: string } & (
  | (OfHostedProcess & {
      readonly type: 'launch';
      readonly dependencies: readonly Dependency[];
      readonly requireGate: boolean;
      readonly onDefaultModel: boolean;
    })
  | (OfHostedProcess & { readonly type: 'stop' })
  | (OfHostedProcess & { readonly type: 'runGateHooks'; readonly request: GateRequest })
  | (OfHostedProcess & { readonly type: 'keepOutput'; readonly isComplete: boolean })
  | { readonly type: 'commitWork'; readonly hosting: string; readonly request: CommitRequest }
  | { readonly type: 'inquire'; readonly agentId: string; readonly delivery: Delivery }
  | { readonly type: 'runHook'; readonly hosting: string; readonly number: number; readonly call: HookCall }
);

export function pendingEffectsOf(run: Run): PendingEffect[] {
  const { sessions, hosting, epoch } = run;
  const { claim } = run.hooks;
  const effects: PendingEffect[] = [];
  for (const session of sessions) {
    const { agent, status, process, delivery, uncertainDeliveries, task, policy } = session;
    const { agentId } = agent;
    const inquire = (about: Delivery) => effects.push({ type: 'inquire', key: about.id, agentId, delivery: about });
    const order = <Type extends string>(type: Type) => ({
      type,
      key: `${type} ${process} ${agentId}`,
      agentId,
      hosting: hosting?.id ?? '',
      process,
    });
    if (hosting && status === 'starting')
      effects.push({
        ...order('launch'),
        dependencies: task ? [...findingsFor(run, task), ...dependenciesOf(run, task)] : [],
        requireGate: policy.requireGate ?? false,
        onDefaultModel: task?.hasFallenBack ?? false,
      });
    if (hosting && status === 'stopping') effects.push(order('stop'));
    for (const request of hosting ? gateRequestsOf(run, session) : [])
      effects.push({ ...order('runGateHooks'), key: `gate ${request.id}`, request });
    if (task && isOutputPending(task, run))
      effects.push({ ...order('keepOutput'), isComplete: task.outcome?.status !== 'cancelled' });
    if (delivery && delivery.epoch < epoch) inquire(delivery);
    for (const uncertain of uncertainDeliveries) if (uncertain.finding === null) inquire(uncertain.delivery);
  }
  const request = pendingCommit(run);
  if (request && hosting) effects.push({ type: 'commitWork', key: 'commit', hosting: hosting.id, request });
  if (claim?.hosting) effects.push({ type: 'runHook', key: `hook ${claim.number}`, ...claim, hosting: claim.hosting });
  return effects;
}
