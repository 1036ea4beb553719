import { beginHooks, evolveHooks } from './evolve-hooks.js';
import { policyOfTask } from '../../policy/task-policy.js';
import type { PlanRecord, TaskRecord } from '../model/plan.js';
import { beginPlan, beginTask, evolvePlan, evolveTask } from './evolve-plan.js';
import type { Policy } from '../../policy/policy.js';
import { changedSession, changedRun, withNote, withPrompts } from './changed.js';
import type { Envelope } from '../model/envelope.js';
import type { AgentIdentity, DataOf, Policies, RunEvent } from '../model/events.js';
import { refusedFactInWords } from '../../troubles.js';
import { evolveSession } from './evolve-session.js';
import { type Run, type Session, sessionOf } from '../model/state.js';

/** Applies one event. It consults no policy and has no side effect, so a replay needs nothing else. */
export function evolve(before: Run, event: RunEvent, at: number): Run {
  const run = evolveRun(before, event, at);
  if (!run.plan && run.hooks.rules.length === 0) return run;
  return changedRun(run, { plan: run.plan && evolvePlan(run.plan, event, run, at), hooks: evolveHooks(before, event) });
}

function evolveRun(before: Run, event: RunEvent, at: number): Run {
  const run = changedRun(before, { seq: before.seq + 1, lastFact: event.data.fact ?? before.lastFact });
  // Changing this fresh copy in place is safe, and saves a second one.
  return Object.assign(run, changeBy(event, run, at));
}

/** `run.seq` is already that of the event. */
function changeBy(event: RunEvent, run: Run, at: number): Partial<Run> {
  switch (event.type) {
    case 'RunStarted':
      throw new Error(`Run ${run.id} is started a second time by event ${run.seq}.`);
    case 'RunHosted': {
      const { hosting, agents } = event.data;
      const sessions = run.sessions.map((session) => {
        const agent = agents.find(({ agentId }) => agentId === session.agent.agentId);
        return agent ? changedSession(session, { agent, launchable: true }) : session;
      });
      return { sessions, hosting, lastFact: hosting.id === run.hosting?.id ? run.lastFact : 0 };
    }
    case 'RunnerLost':
      return { sessions: eachChanged(run, { launchable: false, restartFor: null }), hosting: null, silentSince: null };
    case 'RunnerSilent':
      return { silentSince: event.data.since };
    case 'RunnerReplaced':
      return {};
    case 'RunnerAnswered':
      return { silentSince: null };
    case 'FactRefused': {
      const session = sessionOf(run, event.data.about ?? '');
      const noted = session && withNote(session, refusedFactInWords(event.data));
      return noted ? { sessions: run.sessions.map((each) => (each === session ? noted : each)) } : {};
    }
    case 'EpochTaken':
      return { epoch: event.data.epoch };
    case 'JournalRecovered':
      return { lastOutageAt: event.data.failedAt };
    case 'PolicyReloaded': {
      const sessions = run.sessions.map((session) =>
        changedSession(withPrompts(session, { overtakenBy: 'policy_changed' }), {
          policy: policyFor(session.agent, event.data, run.plan),
        }),
      );
      return { sessions, policyReloads: run.policyReloads + 1 };
    }
    case 'RuleRemembered':
      return { remembered: [...run.remembered, event.data.remembered] };
    case 'ProjectRulesLoaded':
      return { remembered: [...run.remembered, ...event.data.rules] };
    case 'RuleForgotten':
      return {
        remembered: run.remembered.filter(({ id }) => id !== event.data.ruleId),
        sessions: run.sessions.map((session) => withPrompts(session, { overtakenBy: 'policy_changed' })),
        policyReloads: run.policyReloads + 1,
      };
    case 'RunEndRequested':
      return { sessions: eachChanged(run, { restartFor: null }), endReason: event.data.reason };
    case 'RunEnded':
      return { endReason: event.data.reason, endedAt: at };
    case 'EventsLost':
    case 'PlanPaused':
    case 'PlanUnpaused':
    case 'WorkCommitted':
    case 'HooksRequired':
    case 'HookClaimed':
    case 'HookFinished':
      return {};
    default: {
      const session = sessionOf(run, event.data.agentId);
      if (!session) return {};
      const evolved = evolveSession(session, event, run, at);
      const sessions = run.sessions.slice();
      sessions[sessions.indexOf(session)] = session.task
        ? changedSession(evolved, { task: evolveTask(session.task, event, session, at) })
        : evolved;
      return { sessions };
    }
  }
}

function eachChanged({ sessions }: Run, change: Partial<Session>): Session[] {
  return sessions.map((session) => changedSession(session, change));
}

export function beginRun(id: string, started: DataOf<'RunStarted'>, at: number): Run {
  const { plan = null, hooks = [] } = started;
  return {
    id,
    seq: 1,
    epoch: 1,
    runnerId: started.runnerId,
    hosting: null,
    silentSince: null,
    lastFact: 0,
    startedAt: at,
    startedBy: started.actor,
    promptTimeoutMs: started.promptTimeoutMs,
    spending: started.spending ?? { prices: [] },
    policyReloads: 0,
    remembered: [],
    lastOutageAt: null,
    endReason: null,
    endedAt: null,
    sessions: started.agents.map((agent) => newSession(agent, policyFor(agent, started, plan), taskOf(agent, plan))),
    plan: plan && beginPlan(plan, at),
    hooks: beginHooks(hooks),
  };
}

/** Folds one event of a journal, beginning with no run. */
export function replay(run: Run | undefined, event: Envelope): Run {
  const at = Date.parse(event.at);
  if (run) return evolve(run, event, at);
  if (event.type !== 'RunStarted') throw new Error(`Run ${event.runId} does not begin with its start.`);
  return beginRun(event.runId, event.data, at);
}

function policyFor(agent: AgentIdentity, { policy, tightened }: Policies, plan: PlanRecord | null): Policy {
  const own = tightened.find((entry) => entry.agentId === agent.agentId)?.policy ?? policy;
  return policyOfTask(own, plan, agent.agentId);
}

function taskOf({ agentId }: AgentIdentity, plan: PlanRecord | null): TaskRecord | undefined {
  return plan?.tasks.find(({ id }) => id === agentId);
}

function newSession(agent: AgentIdentity, policy: Policy, task: TaskRecord | undefined): Session {
  return {
    agent,
    policy,
    task: task ? beginTask(task) : null,
    launchable: false,
    process: 0,
    status: 'stopped',
    activity: 'unknown',
    pid: null,
    exit: null,
    stopReason: null,
    turn: null,
    error: null,
    usage: [],
    earlierUsage: [],
    submissions: { approvals: [], plans: [] },
    lastAnswer: null,
    notes: [],
    recording: null,
    restartFor: null,
    lostProcesses: [],
    coverage: 'screen',
    awaitsGate: false,
    conversationId: null,
    prompts: [],
    actions: [],
    callsAtHooks: [],
    delivery: null,
    uncertainDeliveries: [],
    hand: null,
    lastLineRequest: null,
    holdEndedAt: null,
    automaticInARow: 0,
    automaticAt: [],
    answered: [],
  };
}
