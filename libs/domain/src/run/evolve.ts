import type { Policy } from '../policy/policy.js';
import type { Envelope } from './envelope.js';
import type { AgentIdentity, DataOf, Policies, RunEvent } from './events.js';
import { evolveSession, withPrompt } from './evolve-session.js';
import type { Run, Session } from './state.js';

/** Applies one event. It consults no policy and causes nothing, so replay is this alone. */
export function evolve(before: Run, event: RunEvent, at: number): Run {
  const run = { ...before, seq: before.seq + 1, lastFact: event.data.fact ?? before.lastFact };
  const withEach = (change: (session: Session) => Session): Run => ({ ...run, sessions: run.sessions.map(change) });
  switch (event.type) {
    case 'RunStarted':
      throw new Error(`Run ${run.id} is started a second time by event ${run.seq}.`);
    case 'RunHosted': {
      const { hosting, agents } = event.data;
      const hosted = withEach((session) => {
        const agent = agents.find(({ agentId }) => agentId === session.agent.agentId);
        return agent ? { ...session, agent, launchable: true } : session;
      });
      return { ...hosted, hosting, lastFact: hosting.id === run.hosting?.id ? run.lastFact : 0 };
    }
    case 'RunnerLost':
      return { ...withEach((session) => ({ ...session, launchable: false, restartFor: null })), hosting: null };
    case 'EpochTaken':
      return { ...run, epoch: event.data.epoch };
    case 'JournalRecovered':
      return { ...run, lastOutageAt: event.data.failedAt };
    case 'PolicyReloaded':
      return withEach((session) => ({
        ...withPrompt(session, { overtakenBy: 'policy_changed' }),
        policy: policyFor(session.agent, event.data),
      }));
    case 'RunEndRequested':
      return { ...withEach((session) => ({ ...session, restartFor: null })), endReason: event.data.reason };
    case 'RunEnded':
      return { ...run, endReason: event.data.reason, endedAt: at };
    default: {
      const { agentId } = event.data;
      run.sessions = run.sessions.map((session) =>
        session.agent.agentId === agentId ? evolveSession(session, event, run, at) : session,
      );
      return run;
    }
  }
}

export function beginRun(id: string, started: DataOf<'RunStarted'>, at: number): Run {
  return {
    id,
    seq: 1,
    epoch: 1,
    runnerId: started.runnerId,
    hosting: null,
    lastFact: 0,
    startedAt: at,
    startedBy: started.actor,
    promptTimeoutMs: started.promptTimeoutMs,
    lastOutageAt: null,
    endReason: null,
    endedAt: null,
    sessions: started.agents.map((agent) => newSession(agent, policyFor(agent, started))),
  };
}

/** Folds one event of a journal, beginning with no run. */
export function replay(run: Run | undefined, event: Envelope): Run {
  const at = Date.parse(event.at);
  if (run) return evolve(run, event, at);
  if (event.type !== 'RunStarted') throw new Error(`Run ${event.runId} does not begin with its start.`);
  return beginRun(event.runId, event.data, at);
}

function policyFor({ agentId }: AgentIdentity, { policy, tightened }: Policies): Policy {
  return tightened.find((entry) => entry.agentId === agentId)?.policy ?? policy;
}

function newSession(agent: AgentIdentity, policy: Policy): Session {
  return {
    agent,
    policy,
    launchable: false,
    process: 0,
    status: 'stopped',
    activity: 'unknown',
    pid: null,
    exit: null,
    notes: [],
    recording: null,
    restartFor: null,
    lostProcesses: [],
    prompt: null,
    delivery: null,
    doubts: [],
    hand: null,
    holdEndedAt: null,
    automaticInARow: 0,
    automaticAt: [],
    answered: [],
  };
}
