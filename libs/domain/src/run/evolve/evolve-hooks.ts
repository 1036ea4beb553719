import { fitsWildcard } from '../../policy/wildcard.js';
import type { RunEvent } from '../model/events.js';
import { type Run, sessionOf } from '../model/state.js';
import { GATE_EVENT, type HookCall, type HookEvent, type HookQueue, type HookRule } from '../model/hook.js';

export function beginHooks(rules: readonly HookRule[]): HookQueue {
  const gates = rulesFor(rules, GATE_EVENT).map(({ name }) => name);
  return { rules, gates, due: callsFor(rules, 'run_start'), claim: null, runStopsClaimed: 0 };
}

export function rulesFor(rules: readonly HookRule[], event: HookEvent, agentId = ''): HookRule[] {
  return rules.filter((rule) => rule.event === event && (rule.agent === null || fitsWildcard(rule.agent, agentId)));
}

export function callsFor(rules: readonly HookRule[], event: HookEvent, process?: HookCall['process']): HookCall[] {
  return rulesFor(rules, event, process?.agentId).map(({ name }) => ({ name, event, ...(process && { process }) }));
}

/** A stop hook falls due with the one event that ends a process which had started, whoever or whatever ended it. */
export function evolveHooks(before: Run, { type, data }: RunEvent): HookQueue {
  const { hooks, hosting, seq } = before;
  const withCallsDue = (event: HookEvent, process: HookCall['process']) => ({
    ...hooks,
    due: [...hooks.due, ...callsFor(hooks.rules, event, process)],
  });
  switch (type) {
    case 'ProcessStarted':
      return withCallsDue('process_start', { agentId: data.agentId, number: data.process, pid: data.pid });
    case 'ProcessExited':
    case 'ProcessLost': {
      const { pid = null, process } = sessionOf(before, data.agentId) ?? {};
      if (pid === null || process !== data.process) return hooks;
      const { exitCode = null, signal = null } = type === 'ProcessExited' ? data : {};
      return withCallsDue('process_stop', { agentId: data.agentId, number: process, pid, exitCode, signal });
    }
    case 'HookClaimed': {
      const claim = { number: seq + 1, call: data.call, hosting: hosting?.id ?? null };
      return data.call.event === 'run_stop'
        ? { ...hooks, claim, runStopsClaimed: hooks.runStopsClaimed + 1 }
        : { ...hooks, claim, due: hooks.due.slice(1) };
    }
    case 'HookFinished':
      return { ...hooks, claim: null };
    default:
      return hooks;
  }
}
