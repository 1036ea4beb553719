import type { Prompt, Run, Session } from '../model/state.js';

// Every event copies a run, and most a session or a prompt. The fields are listed because V8 is slow to spread an
// object that was itself made by a spread: `{ ...run }` makes a fold twice as slow.

export function changedRun(run: Run, change: Partial<Run>): Run {
  const copy: Run = {
    id: run.id,
    seq: run.seq,
    epoch: run.epoch,
    runnerId: run.runnerId,
    hosting: run.hosting,
    silentSince: run.silentSince,
    lastFact: run.lastFact,
    startedAt: run.startedAt,
    startedBy: run.startedBy,
    promptTimeoutMs: run.promptTimeoutMs,
    spending: run.spending,
    policyReloads: run.policyReloads,
    remembered: run.remembered,
    lastOutageAt: run.lastOutageAt,
    endReason: run.endReason,
    endedAt: run.endedAt,
    sessions: run.sessions,
    plan: run.plan,
    hooks: run.hooks,
  };
  return Object.assign(copy, change);
}

export function changedSession(session: Session, change: Partial<Session>): Session {
  const copy: Session = {
    agent: session.agent,
    policy: session.policy,
    task: session.task,
    launchable: session.launchable,
    process: session.process,
    status: session.status,
    activity: session.activity,
    pid: session.pid,
    exit: session.exit,
    stopReason: session.stopReason,
    turn: session.turn,
    error: session.error,
    usage: session.usage,
    earlierUsage: session.earlierUsage,
    submissions: session.submissions,
    lastAnswer: session.lastAnswer,
    notes: session.notes,
    recording: session.recording,
    restartFor: session.restartFor,
    lostProcesses: session.lostProcesses,
    coverage: session.coverage,
    awaitsGate: session.awaitsGate,
    conversationId: session.conversationId,
    prompts: session.prompts,
    actions: session.actions,
    callsAtHooks: session.callsAtHooks,
    delivery: session.delivery,
    uncertainDeliveries: session.uncertainDeliveries,
    hand: session.hand,
    lastLineRequest: session.lastLineRequest,
    holdEndedAt: session.holdEndedAt,
    automaticInARow: session.automaticInARow,
    automaticAt: session.automaticAt,
    answered: session.answered,
  };
  return Object.assign(copy, change);
}

export function withNote(session: Session, note: string): Session {
  return session.notes.includes(note) ? session : changedSession(session, { notes: [...session.notes, note] });
}

/** Changes one of the session's prompts, or with no id all of them. */
export function withPrompts(session: Session, change: Partial<Prompt>, id?: string): Session {
  if (session.prompts.length === 0) return session;
  const prompts = session.prompts.map((each) =>
    id === undefined || each.id === id ? changedPrompt(each, change) : each,
  );
  return changedSession(session, { prompts });
}

function changedPrompt(prompt: Prompt, change: Partial<Prompt>): Prompt {
  const copy: Prompt = {
    id: prompt.id,
    kind: prompt.kind,
    summary: prompt.summary,
    subject: prompt.subject,
    toolCall: prompt.toolCall,
    menu: prompt.menu,
    cut: prompt.cut,
    exact: prompt.exact,
    risk: prompt.risk,
    screenDisagrees: prompt.screenDisagrees,
    signature: prompt.signature,
    notTakenOf: prompt.notTakenOf,
    recordedAtMs: prompt.recordedAtMs,
    silent: prompt.silent,
    held: prompt.held,
    actionId: prompt.actionId,
    detectedAt: prompt.detectedAt,
    readyAt: prompt.readyAt,
    evaluation: prompt.evaluation,
    evaluatedAt: prompt.evaluatedAt,
    offer: prompt.offer,
    proposal: prompt.proposal,
    approvals: prompt.approvals,
    hasPassedHooks: prompt.hasPassedHooks,
    typedOverBy: prompt.typedOverBy,
    overtakenBy: prompt.overtakenBy,
  };
  return Object.assign(copy, change);
}
