import { isCutShort } from '../../redaction/cut-short.js';
import { isCertain } from '../model/finding.js';
import { changedSession, withNote, withPrompts } from './changed.js';
import { terminalFailureInWords } from '../../troubles.js';
import type { DataOf, RunEvent } from '../model/events.js';
import { repeatWindowMs } from '../../policy/policy.js';
import { promptOf, type Delivery, type Prompt, type Run, type Session } from '../model/state.js';
import type { Actor } from '../../actor.js';
import { evolveSubmissions } from './evolve-submissions.js';
import { usageOf } from '../usage/totals.js';

type SessionEvent = Extract<RunEvent, { data: { agentId: string } }>;

const NO_PROCESS = {
  pid: null,
  prompts: [],
  actions: [],
  callsAtHooks: [],
  awaitsGate: false,
  activity: 'unknown',
} as const;
const DENY_ONLY = { decisions: ['deny'], takesText: false, denyOnly: true } as const;

/** `run.seq` is already that of the event. */
export function evolveSession(session: Session, event: SessionEvent, run: Run, at: number): Session {
  const { type, data } = event;
  switch (type) {
    case 'LaunchRequested': {
      const fresh = { exit: null, notes: [], recording: null, restartFor: null, automaticInARow: 0, answered: [] };
      const unended = { stopReason: null, turn: null, error: null, lastAnswer: null };
      return changedSession(session, {
        ...NO_PROCESS,
        ...fresh,
        ...unended,
        usage: [],
        earlierUsage: usageOf(session),
        process: data.process,
        status: 'starting',
      });
    }
    case 'ProcessStarted': {
      const status = session.status === 'starting' ? 'running' : session.status;
      const { pid, warnings: notes, recording, coverage = 'screen' } = data;
      return changedSession(session, { status, pid, notes, recording, coverage, awaitsGate: data.gate === 'awaited' });
    }
    case 'CoverageChanged':
      return changedSession(session, {
        coverage: data.coverage,
        awaitsGate: false,
        notes: [...session.notes, ...data.warnings],
      });
    case 'RecordingFailed':
      return changedSession(session, { notes: [...session.notes, data.message] });
    case 'TerminalFailed':
      return withNote(session, terminalFailureInWords(data));
    case 'LaunchFailed':
      return changedSession(session, {
        ...NO_PROCESS,
        status: session.status === 'stopping' ? 'stopped' : 'failed',
        notes: [data.message],
      });
    case 'ActivityChanged':
      return changedSession(session, { activity: data.activity });
    case 'StopRequested':
      return changedSession(session, {
        status: 'stopping',
        stopReason: data.reason,
        restartFor: data.reason === 'restart' ? (data.actor ?? null) : null,
      });
    case 'StopFailed':
      return changedSession(session, { status: 'running', restartFor: null });
    case 'ProcessExited': {
      if (data.reason === 'process_exit_stale') {
        return changedSession(session, {
          lostProcesses: session.lostProcesses.filter((process) => process !== data.process),
        });
      }
      const exit = { exitCode: data.exitCode, signal: data.signal };
      return changedSession(session, {
        ...NO_PROCESS,
        status: session.status === 'stopping' ? 'stopped' : 'exited',
        exit,
        notes: [...session.notes, ...(data.warnings ?? [])],
      });
    }
    case 'ProcessLost':
      return changedSession(session, {
        ...NO_PROCESS,
        status: 'lost',
        lostProcesses: [...session.lostProcesses, data.process],
      });

    case 'ConversationStarted':
      return changedSession(session, { conversationId: data.conversationId });
    case 'UsageReported':
      return changedSession(session, { usage: data.models });
    case 'TurnFailed':
      return changedSession(session, { error: data.class });

    case 'CallSentToHooks': {
      const { actionId, summary, rule, reason, unasked } = data;
      const call = { actionId, summary, rule, reason, unasked, hasPassed: false };
      return changedSession(session, { callsAtHooks: [...session.callsAtHooks, call] });
    }
    case 'HooksPassed':
      return changedSession(withPrompts(session, { hasPassedHooks: true }, data.about), {
        callsAtHooks: session.callsAtHooks.map((call) =>
          call.actionId === data.about ? { ...call, hasPassed: true } : call,
        ),
      });
    case 'ActionReported': {
      const { actionId: id, kind, summary, gate } = data;
      return changedSession(session, {
        actions: [...session.actions, { id, kind, summary, gate, approvedBy: [] }],
        callsAtHooks: callsAtHooksBut(session, id),
        lastAnswer: gate === 'allowed' || gate === 'unasked' ? null : session.lastAnswer,
      });
    }
    case 'ActionEnded':
      return changedSession(session, {
        actions: session.actions.filter(({ id }) => id !== data.actionId),
        callsAtHooks: callsAtHooksBut(session, data.actionId),
      });

    case 'PromptDetected':
      return changedSession(session, { prompts: [...session.prompts, newPrompt(data, at)] });
    case 'PromptEvaluated': {
      const { action, proposedAction, rule, reason, automatic, dryRun, decisions, takesText, denyOnly } = data;
      const chosen = data.options && { options: data.options };
      const evaluation = {
        action,
        proposedAction,
        rule,
        reason,
        automatic,
        dryRun,
        ...chosen,
        ...(data.veto && { veto: data.veto }),
      };
      const offer = { decisions, takesText, denyOnly };
      return withPrompts(session, { evaluation, evaluatedAt: at, offer, proposal: data.proposal }, data.promptId);
    }
    case 'ApprovalsRequired': {
      const given = promptOf(session, data.promptId)?.approvals?.given ?? [];
      return withPrompts(session, { approvals: { needed: data.needed, rule: data.rule, given } }, data.promptId);
    }
    case 'ApprovalGiven': {
      const approvals = promptOf(session, data.promptId)?.approvals;
      if (!approvals) return session;
      return withPrompts(
        session,
        { approvals: { ...approvals, given: [...approvals.given, data.actor] } },
        data.promptId,
      );
    }
    case 'PromptTypedOver': {
      const prompt = promptOf(session, data.promptId);
      return prompt
        ? withPrompts(rememberAnswer(session, prompt, at), { typedOverBy: data.actor }, prompt.id)
        : session;
    }
    case 'PromptAnsweredAtTerminal':
      return changedSession(rememberAnswer(session, promptOf(session, data.promptId), at), {
        prompts: promptsBut(session, data.promptId),
        automaticInARow: 0,
        lastAnswer: 'unknown',
      });
    case 'PromptWithdrawn':
      return changedSession(session, { prompts: promptsBut(session, data.promptId) });

    case 'DecisionMade': {
      const prompt = promptOf(session, data.promptId);
      const answers = { promptId: data.promptId, signature: prompt?.signature ?? '', decision: data.decision };
      // A connection may be any program's, so its answer says nothing of how the agent's turn went.
      const lastAnswer = prompt?.kind === 'network' ? session.lastAnswer : data.decision;
      const decided = { delivery: newDelivery(session, run, data, answers), lastAnswer };
      if (data.by === 'human') {
        const approvers = prompt?.approvals?.given ?? (data.actor ? [data.actor] : []);
        const actions = actionsAfter(session, prompt, data.decision === 'allow' ? approvers : []);
        // One deny settles it, even if that deny turns out not to have been written.
        const isVetoed = prompt?.approvals && data.decision === 'deny';
        const settled = isVetoed ? withPrompts(session, { offer: DENY_ONLY }, data.promptId) : session;
        return changedSession(settled, {
          ...decided,
          actions,
          automaticInARow: 0,
          submissions: submissionsAfter(session, prompt, data),
        });
      }
      if (data.reason === 'already_allowed') return changedSession(session, decided);
      const { perMinute } = session.policy.limits;
      const automaticAt = perMinute > 0 ? [...session.automaticAt, at].slice(-perMinute) : session.automaticAt;
      return changedSession(session, { ...decided, automaticInARow: session.automaticInARow + 1, automaticAt });
    }
    case 'LineAccepted':
      return changedSession(session, {
        delivery: newDelivery(session, run, data, null),
        lastLineRequest: data.requestId ?? session.lastLineRequest,
      });
    case 'DeliverySettled': {
      const { delivery } = session;
      const freed = changedSession(session, { delivery: null });
      if (delivery && data.outcome === 'applied') return markWritten(freed, delivery, at);
      if (!delivery || data.outcome !== 'fallback_delivery_uncertain') return freed;
      return changedSession(freed, {
        uncertainDeliveries: [...session.uncertainDeliveries, { delivery, finding: data.finding }],
      });
    }
    case 'DeliveryReconciled': {
      const { deliveryId, finding } = data;
      if (isCertain(finding)) return endUncertainty(session, deliveryId, finding.verdict === 'written', at);
      const uncertainDeliveries = session.uncertainDeliveries.map((uncertain) =>
        uncertain.delivery.id === deliveryId ? { ...uncertain, finding } : uncertain,
      );
      return changedSession(session, { uncertainDeliveries });
    }
    case 'DeliveryResolved':
      // Whatever the finding, bytes may have gone out, so the prompt is never answered a second time.
      return endUncertainty(session, data.deliveryId, true, at);

    case 'HandTaken':
      return changedSession(withPrompts(session, { overtakenBy: 'operator_attached' }), {
        hand: { holder: data.actor, mode: data.mode, takenAt: at, request: null },
      });
    case 'HandRequested':
      return changedSession(session, {
        hand: session.hand && { ...session.hand, request: { by: data.actor, lapsesAt: data.lapsesAt } },
      });
    case 'HandRequestClosed':
      return changedSession(session, { hand: session.hand && { ...session.hand, request: null } });
    case 'HandReleased':
      return changedSession(session, {
        hand: null,
        holdEndedAt: session.hand?.mode === 'hold' ? at : session.holdEndedAt,
      });
    case 'TurnEnded':
      return changedSession(session, { turn: data.how });
    case 'PlanSubmitted':
    case 'SubmittedPlanStopRequested':
    case 'SubmittedPlanEnded':
    case 'SubmittedPlanDelivered':
      return changedSession(session, { submissions: evolveSubmissions(session.submissions, event, run.epoch) });
    case 'DenialExplained':
    case 'RuleRemembered':
    case 'RecordingSegmentClosed':
    case 'RecordingFinished':
    case 'SnapshotTaken':
    case 'SnapshotFailed':
    case 'TerminalAttached':
    case 'TerminalDetached':
    case 'TaskDispatched':
    case 'TaskGaveUp':
    case 'TaskRequeued':
    case 'TaskReopened':
    case 'VerdictGiven':
    case 'TimingsDisputed':
    case 'TaskEnded':
    case 'TaskOutputKept':
      return session;
  }
}

function newPrompt(data: DataOf<'PromptDetected'>, at: number): Prompt {
  const { kind, summary, subject, toolCall, exact, risk, screenDisagrees, signature, notTakenOf, readyAt } = data;
  return {
    id: data.promptId,
    kind,
    summary,
    subject,
    toolCall,
    menu: data.menu,
    cut: data.cut ?? isCutShort(data),
    exact,
    risk,
    screenDisagrees,
    signature,
    notTakenOf,
    recordedAtMs: data.recordedAtMs,
    ...(data.silent && { silent: true }),
    held: data.held ?? false,
    actionId: data.actionId ?? null,
    detectedAt: at,
    readyAt,
    evaluation: null,
    evaluatedAt: at,
    offer: { decisions: [], takesText: false, denyOnly: false },
    proposal: undefined,
    approvals: null,
    hasPassedHooks: false,
    typedOverBy: null,
    overtakenBy: null,
  };
}

function newDelivery(
  { process }: Session,
  { seq, epoch, hosting }: Run,
  { deliveryId, actor }: DataOf<'DecisionMade' | 'LineAccepted'>,
  answers: Delivery['answers'],
): Delivery {
  if (!hosting) throw new Error(`Delivery ${deliveryId} is made in a run that has no runner.`);
  const { id, ledger } = hosting;
  return { id: deliveryId, seq, epoch, process, hosting: id, ledger, answers, actor: actor ?? null };
}

function markWritten(session: Session, { answers }: Delivery, at: number): Session {
  return changedSession(rememberAnswer(session, answers, at), { prompts: promptsBut(session, answers?.promptId) });
}

function promptsBut({ prompts }: Session, promptId: string | undefined): Prompt[] {
  return prompts.filter(({ id }) => id !== promptId);
}

function callsAtHooksBut({ callsAtHooks }: Session, id: string): Session['callsAtHooks'] {
  return callsAtHooks.length === 0 ? callsAtHooks : callsAtHooks.filter(({ actionId }) => actionId !== id);
}

function actionsAfter(
  { actions }: Session,
  prompt: Prompt | undefined,
  approvedBy: readonly Actor[],
): Session['actions'] {
  if (!prompt?.held || prompt.id !== prompt.actionId) return actions;
  return actions.map((action) => (action.id === prompt.actionId ? { ...action, approvedBy } : action));
}

function submissionsAfter(
  { submissions }: Session,
  prompt: Prompt | undefined,
  { promptId, decision, actor }: DataOf<'DecisionMade'>,
): Session['submissions'] {
  if (prompt?.evaluation?.reason !== 'plan_needs_person') return submissions;
  const others = submissions.approvals.filter((approval) => approval.promptId !== promptId);
  return { ...submissions, approvals: decision === 'allow' && actor ? [...others, { promptId, by: actor }] : others };
}

function endUncertainty(session: Session, deliveryId: string, written: boolean, at: number): Session {
  const uncertain = session.uncertainDeliveries.find(({ delivery }) => delivery.id === deliveryId);
  const cleared = changedSession(session, {
    uncertainDeliveries: session.uncertainDeliveries.filter((other) => other !== uncertain),
  });
  return uncertain && written ? markWritten(cleared, uncertain.delivery, at) : cleared;
}

function rememberAnswer(
  session: Session,
  prompt: { readonly signature: string } | null | undefined,
  at: number,
): Session {
  if (!prompt) return session;
  const since = at - repeatWindowMs(session.policy);
  const answered = session.answered.filter((answer) => answer.at > since);
  answered.push({ signature: prompt.signature, at });
  return changedSession(session, { answered });
}
