import type { Actor } from '#domain/actor';
import type { Cancel } from '#domain/clock';
import { TEXT_BYTES_MAX } from '#domain/limits';
import type { Question, ResolvedPaths } from '#domain/question';
import type { PromptOpened } from '#domain/run/model/facts';
import { NOT_TAKEN_AFTER_MS } from '#domain/run/deliveries/write-preconditions';
import { couldShow, sameKind, type DetectedPrompt } from '#terminal';
import type { CallGate } from './call-gate.js';
import {
  digestOf,
  questionReports,
  truncatedToFit,
  withoutChanges,
  type ProcessContext,
  type ReportPorts,
} from './question-reports.js';

/** A detected prompt once it is reported to the supervisor, with what is checked before an answer is written. */
export interface ReportedPrompt {
  readonly id: string;
  readonly detected: DetectedPrompt;
  readonly resolvedPaths: ResolvedPaths;
  readonly action: PromptOpened['action'];
  /** From when the agent can be relied on to take a key. */
  readonly readyAt: number;
  readonly isSilent: boolean;
  answered: boolean;
  typedOver: boolean;
}

/** The open prompt, as the next runner needs it. `answered` counts from before the first byte. */
interface NotedPrompt extends Pick<ReportedPrompt, 'id' | 'resolvedPaths' | 'action' | 'answered' | 'typedOver'> {
  readonly question: Question;
  readonly digest: string;
}

export interface PromptContext extends ProcessContext {
  readonly calls?: Pick<CallGate, 'actionFor' | 'dialogAnswered'>;
  markInRecording(): number | null;
}

/** Gives each detected prompt of a process an id, and reports it and what becomes of it as facts. */
export class PromptReporter {
  open: ReportedPrompt | null = null;
  private readonly describe;
  private cancelNotTaken: Cancel | undefined;
  private typist: Actor | undefined;
  private typedSecret: string;
  /** What an earlier runner had open, until it is found on the screen or known to be gone. */
  private earlier: NotedPrompt | undefined;

  constructor(
    private readonly context: PromptContext,
    private readonly ports: ReportPorts,
  ) {
    this.describe = questionReports(context, ports);
    this.earlier = context.notes.get('prompt');
    this.typist = context.notes.get('typist');
    this.typedSecret = context.notes.get('typedSecret') ?? '';
  }

  /** `notTaken` is the earlier prompt of a dialog that is still up after its answer. */
  opened(detected: DetectedPrompt, notTaken?: ReportedPrompt): void {
    const { earlier } = this;
    const isAlike = earlier && couldBeSame(detected.question, earlier.question);
    if (earlier && (earlier.digest === digestOf(detected.question) || (isAlike && earlier.answered)))
      return this.reopen(earlier, detected);
    this.closeEarlier();
    this.clear();
    const { guardMs, request } = detected;
    // The earlier runner may have known of a request that disputes the screen.
    const seen = isAlike && !earlier.question.exact ? { ...detected.question, exact: false } : detected.question;
    // The first answer may stand in the program's line, where a second would be added to it.
    const question = notTaken && seen.takesText ? { ...seen, choices: [] } : seen;
    const id = this.context.nextPromptId();
    const described = this.describe(question);
    const action = notTaken ? notTaken.action : this.context.calls?.actionFor(question, request?.callId);
    const { surroundings: resolvedPaths, seenAt } = described;
    this.open = {
      id,
      detected,
      resolvedPaths,
      action,
      readyAt: seenAt + guardMs,
      isSilent: question.silent ?? false,
      answered: false,
      typedOver: false,
    };
    const fact: PromptOpened = {
      type: 'PromptOpened',
      ...described,
      promptId: id,
      guardMs,
      notTakenOf: notTaken?.id ?? null,
      action,
      // The agent waits with no dialog on its screen, so only the policy may keep it waiting.
      policyOnly: request?.beforeDialog ? true : undefined,
      recordedAtMs: this.context.markInRecording(),
    };
    this.note();
    this.context.report(truncatedToFit(fact));
  }

  /** Call once an adopted process's screen has been read. */
  closeEarlier(): void {
    if (!this.earlier) return;
    const { agentId, process } = this.context;
    this.context.report({ type: 'PromptClosed', agentId, process, promptId: this.earlier.id });
    this.clear();
  }

  /** Tells the next runner of the open prompt as it is now. */
  note(ahead?: { readonly answered: true }): void {
    const { notes } = this.context;
    if (!this.open || !notes.areKept) return;
    const { id, detected, resolvedPaths, action, answered, typedOver } = this.open;
    const state = { answered: answered || ahead !== undefined, typedOver };
    const before = notes.get<NotedPrompt>('prompt');
    if (before?.id === id && before.answered === state.answered && before.typedOver === typedOver) return;
    const digest = before?.id === id ? before.digest : digestOf(detected.question);
    const question = withoutChanges(detected.question);
    notes.set('prompt', { id, question, digest, resolvedPaths, action, ...state } satisfies NotedPrompt);
    notes.set('typist', this.typist);
  }

  closed(detected: DetectedPrompt): void {
    if (this.open?.detected !== detected) return;
    const { agentId, process } = this.context;
    if (this.open.typedOver) this.context.calls?.dialogAnswered(this.open.action?.id);
    this.context.report({ type: 'PromptClosed', agentId, process, promptId: this.open.id });
    this.clear();
  }

  /** Ends a request that the policy did not answer. The agent then draws its own dialog, which is a new prompt. */
  leaveToDialog(promptId: string): void {
    const request = this.open?.id === promptId ? this.open.detected.request : undefined;
    if (request?.beforeDialog) request.release();
  }

  /** Makes the text a secret if a credential is asked for. Call before the write, since an echo may follow. */
  redactIfCredential(text: string): void {
    if (this.open?.detected.question.kind === 'credential') this.redact(text);
  }

  redact(text: string): void {
    if (text) this.context.secrets.add(text);
  }

  /** Whether a question is open. A silent wait is none: it may be all that a stalled or finished agent does. */
  get isAsking(): boolean {
    return this.open !== null && !this.open.isSilent;
  }

  /** An agent can ignore an answer that was written, so a dialog that is still up later is reported as a new prompt. */
  answered(prompt: ReportedPrompt): void {
    prompt.answered = true;
    this.context.calls?.dialogAnswered(prompt.action?.id);
    if (this.open !== prompt) return;
    this.note();
    this.cancelNotTaken = this.ports.clock.after(NOT_TAKEN_AFTER_MS, () => {
      const { typist } = this;
      this.opened(prompt.detected, prompt);
      if (typist) this.typedOver(typist, '');
    });
  }

  /** A person typed at the open prompt, after which no other answer may be written to it. */
  typedOver(actor: Actor, keys: string): void {
    const prompt = this.open;
    if (!prompt) return;
    if (prompt.detected.question.kind === 'credential') this.collectSecret(keys);
    if (prompt.typedOver) return;
    prompt.typedOver = true;
    this.typist = actor;
    this.note();
    const { agentId, process } = this.context;
    this.context.report({ type: 'PromptTypedOver', agentId, process, promptId: prompt.id, actor });
  }

  clear(): void {
    this.redactIfCredential(this.typedSecret);
    this.typedSecret = '';
    this.typist = undefined;
    this.cancelNotTaken?.();
    this.open = null;
    this.earlier = undefined;
    for (const name of ['prompt', 'typist', 'typedSecret']) this.context.notes.set(name, undefined);
  }

  /** The prompt keeps its id. If it has had an answer it gets no other, unless it is raised anew for a person. */
  private reopen({ id, resolvedPaths, action, answered, typedOver }: NotedPrompt, detected: DetectedPrompt): void {
    const readyAt = this.ports.clock.now() + detected.guardMs;
    const isSilent = detected.question.silent ?? false;
    this.open = { id, detected, resolvedPaths, action, readyAt, isSilent, answered, typedOver };
    this.earlier = undefined;
    if (answered) this.answered(this.open);
  }

  /** Rebuilds a credential from raw keys, backspaces included, so that it can be redacted. */
  private collectSecret(keys: string): void {
    for (const key of keys.replaceAll(/\x1b\[[\d;]*[~A-Za-z]/g, '')) {
      if (key === '\r' || key === '\n') this.redactIfCredential(this.typedSecret);
      if (key === '\x7f' || key === '\b') this.typedSecret = this.typedSecret.replace(/.$/u, '');
      else this.typedSecret = key < ' ' ? '' : (this.typedSecret + key).slice(-TEXT_BYTES_MAX);
    }
    this.context.notes.set('typedSecret', this.typedSecret);
  }
}

function couldBeSame(one: Question, other: Question): boolean {
  return sameKind(one, other) && (couldShow(one, other) || couldShow(other, one));
}
