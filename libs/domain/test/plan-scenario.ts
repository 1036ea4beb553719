import { readPlan } from '#config/plans/read-plan';
import { DEFAULT_PLAN_LIMITS } from '../src/run/plans/limits.js';
import { assignmentOf } from '../src/run/plans/models.js';
import { planView } from '../src/projections/views/plan-view.js';
import { pendingEffectsOf } from '../src/run/pending-effects.js';
import { ANN, Scenario } from './scenario.js';

/** A plan's file as an object, through the real reader. */
export function validated(file, { params = {}, limits = {}, agents = [], ...more } = {}) {
  const text = typeof file === 'string' ? file : JSON.stringify(file);
  return readPlan(
    { path: 'plan.yaml', text },
    { params, limits: { ...DEFAULT_PLAN_LIMITS, ...limits }, agents, ...more },
  );
}

/** A command that only reads. */
export const task = (id, ...depends_on) => ({ id, shell: id, writes: false, depends_on });

export const ISOLATION = { checkout: '/repo', tree: '/trees/1' };

/** A run of a plan. As the runner would, it starts what is launched and keeps what is owed, unless it is told to `lag`. */
export class PlanScenario extends Scenario {
  constructor(
    tasks,
    { budget, setup, model_fallback, record: more, limits, kept = [], isolation = null, lag = false, ...options } = {},
  ) {
    const plan = validated({ budget, setup, model_fallback, tasks }, { limits });
    const record = {
      ...{ name: plan.name, description: '', source: 'plan.yaml', cwd: '/repo', hash: '', params: {}, base: null },
      ...{ isolation, outputs: '/outputs', resumes: null },
      budget: { ...plan.budget, requestedWorkers: plan.budget.workers },
      tasks: plan.tasks.map(({ id, dependsOn, needs, grants, retrySafe, review, sendBack, added, work }, at) => {
        const kind = 'argv' in work ? 'command' : 'interactive';
        return {
          id,
          dependsOn,
          needs,
          grants,
          retrySafe,
          review,
          sendBack,
          added,
          kind,
          assignment: assignmentOf(plan.tasks[at], plan),
          identity: id,
          kept: kept.includes(id),
        };
      }),
      adjusted: plan.adjusted,
      ...more,
    };
    super({ ...options, agents: plan.tasks.map(({ id }) => id), plan: record, started: false });
    this.lag = lag;
    this.wait(0);
  }

  when(command) {
    const result = super.when(command);
    const effect =
      this.lag || this.journalFailed
        ? undefined
        : this.orders.find(({ type }) => type === 'launch' || type === 'keepOutput');
    if (effect?.type === 'launch') this.facts(this.started(effect.agentId));
    else if (effect) this.keep(effect.agentId);
    return result;
  }

  keep(agentId, chars = 10) {
    return this.facts(this.fact('OutputKept', { agentId, chars, problem: chars === null ? 'EEXIST' : null }));
  }

  exit(agentId, exitCode = 0) {
    return this.facts(this.fact('Exited', { agentId, exitCode, signal: null, signalled: false }));
  }

  /** An agent ends its turn, and a review may state a verdict first. */
  says(agentId, verdict?) {
    if (verdict) this.facts(this.fact('VerdictGiven', { agentId, verdict }));
    this.facts(this.fact('TurnEnded', { agentId, seenBy: 'hook' }));
    return this.dies(agentId);
  }

  /** Its process ends on the signal that stops it. */
  dies(agentId, exit = { exitCode: null, signal: 'SIGTERM' }) {
    return this.facts(this.fact('Exited', { agentId, ...exit, signalled: true }));
  }

  silentFor(ms, agentId = 'a') {
    this.now += ms;
    return this.facts(this.fact('Silent', { agentId }));
  }

  stalls(agentId = 'a') {
    this.silentFor(this.view.budget.stallMs, agentId);
    return this.dies(agentId);
  }

  control(type) {
    return this.when({ type, actor: ANN });
  }

  get orders() {
    return pendingEffectsOf(this.state.run);
  }

  get view() {
    return planView(this.state.run);
  }

  task(id = 'a') {
    return this.view.tasks.find((each) => each.id === id);
  }

  get statuses() {
    return Object.fromEntries(this.view.tasks.map(({ id, status }) => [id, status]));
  }

  get running() {
    return this.view.tasks.filter(({ status }) => status === 'running').map(({ id }) => id);
  }

  get dispatched() {
    return this.events.filter(({ type }) => type === 'TaskDispatched').map(({ data }) => data.agentId);
  }
}
