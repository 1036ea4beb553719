import type { Identity } from '#contracts/api/access';
import type { PlanView } from '#domain/projections/views/plan-view';
import type { RunListing } from '#domain/projections/views/run-listing';
import { Refusal } from '#domain/refusals';
import type { AgentView } from '#domain/projections/views/views';

/** A caller who may not see terminals learns nothing of the machine either: no command line, path, process or version. */
export function agentsSeenBy({ seesTerminals }: Identity, agents: readonly AgentView[]): readonly AgentView[] {
  return seesTerminals ? agents : agents.map((agent) => ({ ...agent, command: '', cwd: '', pid: null, notes: [] }));
}

export function runsSeenBy({ seesTerminals }: Identity, runs: readonly RunListing[]): readonly RunListing[] {
  return seesTerminals ? runs : runs.map((run) => ({ ...run, command: '', cwd: '' }));
}

export function planSeenBy({ seesTerminals }: Identity, plan: PlanView): PlanView {
  if (seesTerminals) return plan;
  const { branch, problem } = plan.committed ?? {};
  const isolation = plan.isolation && { checkout: '', tree: '' };
  return {
    ...plan,
    source: '',
    cwd: '',
    outputs: '',
    params: {},
    isolation,
    committed: plan.committed && {
      branch: branch ? { ...branch, changes: [] } : null,
      problem: problem ? 'git failed' : null,
    },
    tasks: plan.tasks.map((task) => ({ ...task, summary: '', conflicts: [] })),
  };
}

/**
 * A refusal's message may quote the server's paths or its config, so a viewer gets the standard words for its code.
 * `request_invalid` is spared, since it quotes only the request.
 */
export function refusalSeenBy(identity: Identity | undefined, refusal: Refusal): Refusal {
  const isWithheld = identity?.role === 'viewer' && refusal.code !== 'request_invalid';
  return isWithheld ? new Refusal(refusal.code) : refusal;
}
