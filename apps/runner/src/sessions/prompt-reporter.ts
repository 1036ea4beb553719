import { hash } from 'node:crypto';
import type { Actor } from '#domain/actor';
import type { Cancel } from '#domain/clock';
import type { LaunchSpec } from '#domain/launch';
import { REQUEST_BYTES_MAX, SUBJECT_CHARS_MAX, TEXT_BYTES_MAX } from '#domain/limits';
import { pathsNeeded } from '#domain/policy/paths-needed';
import type { Question, ResolvedPaths } from '#domain/question';
import type { Redactor } from '#domain/redaction/redactor';
import { showQuestion } from '#domain/redaction/show-question';
import type { Fact, PromptOpened } from '#domain/run/model/facts';
import { NOT_TAKEN_AFTER_MS } from '#domain/run/deliveries/write-preconditions';
import type { DetectedPrompt } from '#terminal';
import type { RunnerPorts } from '../ports/runner-ports.js';

/** A detected prompt once it is reported to the supervisor, with what is checked before an answer is written. */
export interface ReportedPrompt {
  readonly id: string;
  readonly detected: DetectedPrompt;
  readonly resolvedPaths: ResolvedPaths;
  /** From when the agent can be relied on to take a key. */
  readonly readyAt: number;
  answered: boolean;
  typedOver: boolean;
}

export interface PromptContext {
  readonly agentId: string;
  readonly process: number;
  readonly spec: LaunchSpec;
  readonly secrets: { redactor: Redactor };
  nextPromptId(): string;
  markInRecording(): number | null;
  report(fact: Fact): void;
}

/** Gives each detected prompt of a process an id, and reports it and what becomes of it as facts. */
export class PromptReporter {
  open: ReportedPrompt | null = null;
  private readonly signingKey: string;
  private cancelNotTaken: Cancel | undefined;
  private typist: Actor | undefined;
  private typedSecret = '';

  constructor(
    private readonly context: PromptContext,
    private readonly ports: Pick<RunnerPorts, 'clock' | 'entropy' | 'resolvePaths'>,
  ) {
    this.signingKey = ports.entropy.token(32);
  }

  opened(detected: DetectedPrompt, notTakenOf: string | null = null): void {
    this.clear();
    const { agentId, process, spec, secrets } = this.context;
    const { question, guardMs, request } = detected;
    const promptId = this.context.nextPromptId();
    const seenAt = this.ports.clock.now();
    const resolvedPaths = this.ports.resolvePaths(pathsNeeded(question), spec);
    this.open = { id: promptId, detected, resolvedPaths, readyAt: seenAt + guardMs, answered: false, typedOver: false };
    const fact: PromptOpened = {
      type: 'PromptOpened',
      agentId,
      process,
      promptId,
      question,
      surroundings: resolvedPaths,
      shown: showQuestion(question, secrets.redactor),
      signature: this.sign(question),
      seenAt,
      guardMs,
      notTakenOf,
      // The agent waits with no dialog on its screen, so only the policy may keep it waiting.
      policyOnly: request?.beforeDialog ? true : undefined,
      recordedAtMs: this.context.markInRecording(),
    };
    this.context.report(truncatedToFit(fact));
  }

  closed(detected: DetectedPrompt): void {
    if (this.open?.detected !== detected) return;
    const { agentId, process } = this.context;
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
    const { secrets } = this.context;
    if (this.open?.detected.question.kind === 'credential' && text) secrets.redactor = secrets.redactor.with(text);
  }

  /** An agent can ignore an answer that was written, so a dialog that is still up later is reported as a new prompt. */
  answered(prompt: ReportedPrompt): void {
    prompt.answered = true;
    if (this.open !== prompt) return;
    this.cancelNotTaken = this.ports.clock.after(NOT_TAKEN_AFTER_MS, () => {
      const { typist } = this;
      this.opened(prompt.detected, prompt.id);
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

  /** Lets the supervisor recognise a repeated question without storing its text. */
  private sign({ kind, summary, subject, toolCall }: Question): string {
    const whole = JSON.stringify([kind, subject ?? summary, toolCall]);
    // A keyed hash that is truncated is safe from length extension, and takes a fifth of an HMAC's time.
    return hash('sha256', this.signingKey + whole, 'buffer').toString('hex', 0, 12);
  }
}

/** A fact too large for one message would block all later ones. The cut question is marked inexact and high risk. */
function truncatedToFit(fact: PromptOpened): PromptOpened {
  if (Buffer.byteLength(JSON.stringify(fact)) <= REQUEST_BYTES_MAX) return fact;
  const { subject, summary } = fact.question;
  const cut = {
    subject: subject?.slice(0, SUBJECT_CHARS_MAX) ?? null,
    summary: summary.slice(0, 1000),
    toolCall: null,
  };
  const question = { ...fact.question, ...cut, exact: false, risk: 'high' } as const;
  return { ...fact, question, surroundings: { ...fact.surroundings, paths: {} } };
}
