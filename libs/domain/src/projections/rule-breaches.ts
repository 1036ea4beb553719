import { isSamePerson, mayAct } from '../actor.js';
import { isSameMatch, ruleNameOf } from '../policy/remembered-rule.js';
import { isApproved } from '../run/prompts/approvals.js';
import type { HookCall } from '../run/model/hook.js';
import { callsFor } from '../run/evolve/evolve-hooks.js';
import type { DataOf, RunEvent } from '../run/model/events.js';
import {
  isAsking,
  actionOf,
  callAtHooks,
  promptOf,
  isAlive,
  isFrozen,
  type Run,
  type Session,
  sessionOf,
} from '../run/model/state.js';
import { awaitsHooks } from '../run/prompts/gate-hooks.js';
import type { Projection } from './projection.js';
import { isVeto } from '../run/prompts/automatic-limits.js';

/**
 * The rule of supervision that each event breaks, if any. A journal that Belay wrote breaks none. It needs only the run
 * before the event, so that it can be asked first: folding an event that breaks a rule may throw.
 */
export const ruleBreaches = {
  handle(event: RunEvent, run: Run | undefined): string | undefined {
    const { type, data } = event;
    if (!run || type === 'RunStarted')
      return !run && type === 'RunStarted' ? undefined : 'a run begins once, with its start';
    if (run.endedAt !== null && type !== 'DeliveryReconciled' && type !== 'DeliveryResolved') {
      return 'a run that has ended takes only evidence and resolutions';
    }
    if (type === 'EpochTaken') return data.epoch === run.epoch + 1 ? undefined : 'each epoch follows the last';
    if (type === 'HookClaimed') return isDue(data.call, run) ? undefined : 'a hook is claimed once, in its turn';
    if (
      (type === 'PromptEvaluated' || type === 'ActionReported') &&
      data.reason === 'remembered' &&
      !run.remembered.some((rule) => ruleNameOf(rule) === data.rule)
    )
      return 'a remembered rule allows only after it was made, and until it is forgotten';
    if (!('agentId' in data)) return undefined;
    const session = sessionOf(run, data.agentId);
    return session
      ? (breachInSession(event, session) ?? breachOfGateHooks(event, run, session))
      : 'an event names an agent of its run';
  },
} satisfies Projection<string | undefined>;

function isDue(call: HookCall, { hooks }: Run): boolean {
  const next = hooks.due[0] ?? callsFor(hooks.rules, 'run_stop')[hooks.runStopsClaimed];
  return !hooks.claim && next?.name === call.name && next.process?.pid === call.process?.pid;
}

function breachInSession({ type, data }: RunEvent, session: Session): string | undefined {
  switch (type) {
    case 'DecisionMade':
      return breachOfSlot(session) ?? breachByDecision(data, session);
    case 'ApprovalsRequired':
      return data.needed > (promptOf(session, data.promptId)?.approvals?.needed ?? 1)
        ? undefined
        : 'a prompt never comes to need fewer people';
    case 'ApprovalGiven': {
      const given = promptOf(session, data.promptId)?.approvals?.given;
      const isNew = given?.every((earlier) => !isSamePerson(earlier, data.actor));
      return isNew && mayAct(data.actor) && !data.actor.notice
        ? undefined
        : 'each approval is by another named operator';
    }
    case 'RuleRemembered': {
      const isProposed = promptOf(session, data.promptId)?.proposal?.some((match) =>
        isSameMatch(match, data.remembered.match),
      );
      return isProposed && mayAct(data.actor) ? undefined : 'an operator has only a proposed rule remembered';
    }
    case 'LineAccepted':
      return breachOfSlot(session) ?? (isAsking(session) ? 'no line is sent while a prompt waits' : undefined);
    case 'DeliverySettled':
      return session.delivery?.id === data.deliveryId
        ? undefined
        : 'a delivery has its decision before it, and one outcome';
    case 'DeliveryReconciled':
    case 'DeliveryResolved':
      return session.uncertainDeliveries.some(({ delivery }) => delivery.id === data.deliveryId)
        ? undefined
        : 'only an uncertain delivery takes evidence or a resolution';
    case 'PromptEvaluated':
    case 'PromptWithdrawn':
    case 'PromptAnsweredAtTerminal':
      return promptOf(session, data.promptId) ? undefined : 'a prompt is detected first, and nothing follows its end';
    case 'ActionReported':
      return isAlive(session) && !actionOf(session, data.actionId) ? undefined : 'a live process reports a call once';
    case 'TaskDispatched':
      return session.task?.outcome === null && !session.task.attempt && data.attempt === session.task.attempts + 1
        ? undefined
        : 'a task has one attempt at a time, and none after its end';
    case 'TaskEnded':
      return session.task?.outcome === null && !isAlive(session) ? undefined : 'a task ends once, after its process';
    case 'TaskReopened':
      return session.task?.outcome ? undefined : 'only a task that has ended is reopened';
    case 'LaunchRequested':
      if (session.task && session.task.earlierAttempts + session.task.attempts !== data.process)
        return 'a task is launched after its dispatch';
      return !isAlive(session) && data.process === session.process + 1
        ? undefined
        : 'an agent has one process at a time';
    case 'ProcessStarted':
      return isAlive(session) && session.pid === null && data.process === session.process
        ? undefined
        : 'a process starts once, after its launch was requested';
    default:
      return undefined;
  }
}

function breachOfGateHooks({ type, data }: RunEvent, run: Run, session: Session): string | undefined {
  if (run.hooks.gates.length === 0) return undefined;
  const prompt = type === 'DecisionMade' && data.by === 'policy' && promptOf(session, data.promptId);
  const isReleased = type === 'ActionReported' && (data.gate === 'allowed' || data.gate === 'unasked');
  return (prompt && awaitsHooks(run, prompt)) || (isReleased && !callAtHooks(session, data.actionId)?.hasPassed)
    ? 'nothing goes ahead without a person until every gate hook has passed it'
    : undefined;
}

function breachOfSlot(session: Session): string | undefined {
  if (session.delivery) return 'a session takes one write at a time';
  return isFrozen(session) ? 'a frozen session takes no write' : undefined;
}

function breachByDecision(
  { promptId, decision, by, actor, reason, options }: DataOf<'DecisionMade'>,
  session: Session,
): string | undefined {
  const prompt = promptOf(session, promptId);
  if (!prompt?.evaluation) return 'a decision answers a pending prompt';
  if (prompt.offer.denyOnly && decision === 'allow') return 'nobody allows what the policy denies';
  if (options && !prompt.menu) return 'only a menu is answered with options';
  const { approvals } = prompt;
  if (
    approvals &&
    decision !== 'deny' &&
    reason !== 'already_allowed' &&
    !(decision === 'allow' && isApproved(approvals))
  )
    return 'what needs several people is allowed only after the last of them';
  if (by === 'human') return actor && mayAct(actor) ? undefined : "a person's decision names an operator";
  if (
    reason === 'already_allowed' &&
    (actionOf(session, prompt.actionId)?.approvedBy.length ?? 0) < (approvals?.needed ?? 1)
  )
    return "an answer that repeats a person's follows theirs";
  if (session.hand?.mode === 'hold' && !isVeto(prompt)) return 'the policy answers nothing in a held terminal';
  const due = reason === 'unanswered' ? 'deny' : prompt.evaluation.action;
  const isAsChosen = JSON.stringify(options) === JSON.stringify(prompt.evaluation.options);
  return decision === due && decision !== 'ask' && isAsChosen ? undefined : "the policy's decision is its evaluation";
}
