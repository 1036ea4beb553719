import { planStatusField } from '../plans/outcome.js';
import type { DecisionDraft } from '../evolve/decision-draft.js';
import type { Run } from '../model/state.js';
import type { HookCall, HookResult } from '../model/hook.js';
import { callsFor } from '../evolve/evolve-hooks.js';

/** Claims the next hook. The claim is journaled before the runner gets it, and the runner runs each claim once. */
export function advanceHooks(draft: DecisionDraft, runIsOver: boolean): void {
  for (;;) {
    const { hooks, hosting } = draft.run;
    if (hooks.claim) {
      if (hooks.claim.hosting === hosting?.id) return;
      // The runner that had the hook's command is gone. A hook runs at most once, so it is given up.
      const outcome = hooks.claim.hosting === null ? 'not_run' : 'unknown';
      finishHook(draft, hooks.claim.number, { outcome, exitCode: null, output: '' });
    }
    const call = hooks.due[0] ?? (runIsOver ? nextRunStop(draft.run) : undefined);
    if (!call) return;
    draft.add({ type: 'HookClaimed', data: { call } });
  }
}

export function finishHook(draft: DecisionDraft, number: number, result: HookResult, fact?: number): void {
  const { claim } = draft.run.hooks;
  if (claim?.number !== number) return;
  draft.add({
    type: 'HookFinished',
    data: { claim: number, name: claim.call.name, ...result, ...(fact !== undefined && { fact }) },
  });
}

export function hasHooksLeft(run: Run): boolean {
  return run.hooks.claim !== null || run.hooks.due.length > 0 || nextRunStop(run) !== undefined;
}

function nextRunStop(run: Run): HookCall | undefined {
  const { hooks, endReason } = run;
  const call = callsFor(hooks.rules, 'run_stop')[hooks.runStopsClaimed];
  return call && { ...call, reason: endReason ?? 'completed', ...planStatusField(run) };
}
