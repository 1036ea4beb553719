import type { Cancel, Clock } from '#domain/clock';
import { CONVERSATION_ID } from '#domain/ids';
import type { Activity } from '#domain/run/model/events';
import type { ProcessListener } from '../ports/agent-process.js';
import type { AttemptMonitor } from './attempt-monitor.js';
import type { CallGate } from './call-gate.js';
import type { ConnectionGate } from './connection-gate.js';
import type { GateProof } from './gate-proof.js';
import type { PromptReporter } from './prompt-reporter.js';
import type { ProcessContext } from './question-reports.js';
import type { ToolCalls } from './tool-calls.js';
import { usageMeter } from './usage-meter.js';

/** Every reported change of activity is journaled, so one must last this long to be reported. */
const ACTIVITY_SETTLE_MS = 400;

/** All that follows one process. */
export interface Followers extends Pick<ProcessContext, 'agentId' | 'process' | 'secrets' | 'report' | 'notes'> {
  readonly prompts: PromptReporter;
  readonly calls: CallGate;
  readonly connections: ConnectionGate;
  readonly tools?: ToolCalls | undefined;
  readonly proof: GateProof;
  readonly monitor: () => AttemptMonitor | undefined;
  readonly session: Pick<ProcessListener, 'terminal' | 'output' | 'neededFrom' | 'piped' | 'activity' | 'exited'>;
}

/** Hands each thing that a process does to those whom it concerns. */
export function processListener(followers: Followers, clock: Clock): ProcessListener {
  const { agentId, process, report, prompts, calls, connections, proof, monitor, session } = followers;
  const { notes, tools } = followers;
  let reported = notes.get<Activity>('activity') ?? 'unknown';
  let cancelActivity: Cancel | undefined;
  let isPiped = notes.get<boolean>('isPiped') ?? false;
  let conversationId: string | undefined;
  return {
    connections,
    tools: tools && ((callback) => tools.handle(callback)),
    usage: {
      ...usageMeter(followers, () => monitor()?.stirred()),
      requestFailed: (error) => monitor()?.requestFailed(error),
    },
    terminal: session.terminal,
    calls: {
      gateProved: () => proof.proved(),
      conversing: (id = '') => {
        if (id === conversationId || !CONVERSATION_ID.test(id)) return;
        report({ type: 'ConversationStarted', agentId, process, conversationId: (conversationId = id) });
      },
      called: (call) => {
        if (call.hold) proof.proved();
        monitor()?.prompted();
        monitor()?.stirred();
        connections.acted();
        calls.called(call);
      },
      callEnded: (id, result, printed) => {
        const command = result.outcome === 'not_run' ? undefined : calls.commandOf(id);
        if (command) monitor()?.ran(command, printed);
        monitor()?.stirred();
        calls.ended(id, result);
      },
      asked: (request) => calls.asked(request),
      abandoned: (held) => calls.abandoned(held),
    },
    opened: (prompt) => {
      if (!prompt.question.silent) monitor()?.prompted();
      if (prompt.question.kind === 'command') connections.acted();
      prompts.opened(prompt);
    },
    turnEnded: (message) => monitor()?.turnEnded(message),
    turnUnfinished: () => monitor()?.turnUnfinished(),
    typedUnseen: (text) => prompts.redact(text),
    closed: (prompt) => prompts.closed(prompt),
    output: (bytes) => {
      session.output(bytes);
      if (!isPiped) monitor()?.output(bytes);
    },
    neededFrom: session.neededFrom,
    piped: (stream, bytes) => {
      notes.set('isPiped', (isPiped = true));
      session.piped(stream, bytes);
      // A headless task's output is its stdout alone.
      if (stream === 'stdout') monitor()?.output(bytes);
      else monitor()?.stirred();
    },
    activity: (activity) => {
      session.activity(activity);
      if (activity !== 'unknown') proof.reached(activity);
      monitor()?.activity(activity);
      cancelActivity?.();
      if (activity === reported) return;
      cancelActivity = clock.after(ACTIVITY_SETTLE_MS, () => {
        notes.set('activity', activity);
        report({ type: 'ActivityChanged', agentId, process, activity: (reported = activity) });
      });
    },
    terminalFailed: (code) => report({ type: 'TerminalFailed', agentId, process, code }),
    exited: (exit, warnings) => {
      cancelActivity?.();
      prompts.clear();
      connections.end();
      calls.end();
      tools?.end();
      proof.exited(exit.exitCode === 0);
      monitor()?.end();
      session.exited(exit, warnings);
    },
  };
}
