import type { Actor } from '#domain/actor';
import type { Cancel } from '#domain/clock';
import { TEXT_BYTES_MAX } from '#domain/limits';
import type { ResolvedPaths } from '#domain/question';
import type { PromptOpened } from '#domain/run/model/facts';
import { NOT_TAKEN_AFTER_MS } from '#domain/run/deliveries/write-preconditions';
import type { DetectedPrompt } from '#terminal';
import type { CallGate } from './call-gate.js';
import { questionReports, truncatedToFit, type ProcessContext, type ReportPorts } from './question-reports.js';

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
  private typedSecret = '';

  constructor(
    private readonly context: PromptContext,
    private readonly ports: ReportPorts,
  ) {
    this.describe = questionReports(context, ports);
  }

  /** `notTaken` is the earlier prompt of a dialog that is still up after its answer. */
  opened(detected: DetectedPrompt, notTaken?: ReportedPrompt): void {
    this.clear();
    const { guardMs, request } = detected;
    // The first answer may stand in the program's line, where a second would be added to it.
    const question =
      notTaken && detected.question.takesText ? { ...detected.question, choices: [] } : detected.question;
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
    this.context.report(truncatedToFit(fact));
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
    const { secrets } = this.context;
    if (text) secrets.redactor = secrets.redactor.with(text);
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
    const { agentId, process } = this.context;
    this.context.report({ type: 'PromptTypedOver', agentId, process, promptId: prompt.id, actor });
  }

  clear(): void {
    this.redactIfCredential(this.typedSecret);
    this.typedSecret = '';
    this.typist = undefined;
    this.cancelNotTaken?.();
    this.open = null;
  }

  /** Rebuilds a credential from raw keys, backspaces included, so that it can be redacted. */
  private collectSecret(keys: string): void {
    for (const key of keys.replaceAll(/\x1b\[[\d;]*[~A-Za-z]/g, '')) {
      if (key === '\r' || key === '\n') this.redactIfCredential(this.typedSecret);
      if (key === '\x7f' || key === '\b') this.typedSecret = this.typedSecret.replace(/.$/u, '');
      else this.typedSecret = key < ' ' ? '' : (this.typedSecret + key).slice(-TEXT_BYTES_MAX);
    }
  }
}
