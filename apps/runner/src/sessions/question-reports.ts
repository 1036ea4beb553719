import { hash } from 'node:crypto';
import type { LaunchSpec } from '#domain/launch';
import { REQUEST_BYTES_MAX, SUBJECT_CHARS_MAX } from '#domain/limits';
import { pathsNeeded } from '#domain/policy/paths-needed';
import type { Question } from '#domain/question';
import { showQuestion } from '#domain/redaction/show-question';
import type { Fact, ReportedQuestion } from '#domain/run/model/facts';
import type { Notes } from '#platform/notes';
import type { RunnerPorts } from '../ports/runner-ports.js';
import type { SessionSecrets } from './session-secrets.js';

/** What the reporters of one process need of its session. */
export interface ProcessContext {
  readonly agentId: string;
  readonly process: number;
  readonly spec: LaunchSpec;
  readonly secrets: SessionSecrets;
  /** For the next runner, until the process has ended. */
  readonly notes: Notes;
  nextPromptId(): string;
  readonly report: (fact: Fact) => void;
}

export type ReportPorts = Pick<RunnerPorts, 'clock' | 'entropy' | 'resolvePaths'>;

/** Returns a function that describes a question to the supervisor, both raw and redacted. */
export function questionReports(context: ProcessContext, ports: ReportPorts): (question: Question) => ReportedQuestion {
  const signingKey = context.notes.once('signingKey', () => ports.entropy.token(32));
  return (question) => ({
    agentId: context.agentId,
    process: context.process,
    question: withoutChanges(question),
    seenAt: ports.clock.now(),
    surroundings: ports.resolvePaths(pathsNeeded(question), context.spec),
    shown: showQuestion(question, context.secrets.redactor),
    signature: sign(question, signingKey),
    recordedAtMs: null,
  });
}

/** A file's content is no part of any decision, and could be far larger than a message. */
export function withoutChanges(question: Question): Question {
  return question.changes ? { ...question, changes: undefined } : question;
}

/** Lets the next runner recognise the very same question, with all that it would change. */
export function digestOf(question: Question): string {
  return hash('sha256', JSON.stringify(question), 'base64');
}

/** Lets the supervisor recognise a repeated question without storing its text. */
function sign({ kind, summary, subject, toolCall, menu }: Question, key: string): string {
  const whole = JSON.stringify([
    kind,
    subject ?? summary,
    toolCall,
    menu?.multiple,
    menu?.options.map(({ label }) => label),
  ]);
  // A keyed hash that is truncated is safe from length extension, and takes a fifth of an HMAC's time.
  return hash('sha256', key + whole, 'buffer').toString('hex', 0, 12);
}

/** A fact too large for one message would block all later ones. The cut question is marked inexact and high risk. */
export function truncatedToFit<Reported extends ReportedQuestion>(fact: Reported): Reported {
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
