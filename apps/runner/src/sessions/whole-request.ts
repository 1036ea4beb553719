import { REQUEST_BYTES_MAX } from '#domain/limits';
import type { ShownQuestion } from '#domain/question';
import { showQuestion } from '#domain/redaction/show-question';
import type { AgentSession } from './agent-session.js';

/** The journal keeps only the start of a long request, so a person who is to allow one reads it from here. */
export function wholeRequest({ running, secrets }: AgentSession, promptId: string): ShownQuestion | null {
  const dialog = running?.prompts.open;
  const question = dialog?.id === promptId ? dialog.detected.question : running?.calls.heldPrompt(promptId)?.question;
  if (!question || !fitsInAMessage([question.subject, question.toolCall])) return null;
  const whole = showQuestion(question, secrets.redactor, { uncut: true });
  return fitsInAMessage(whole) ? whole : null;
}

const fitsInAMessage = (value: object): boolean => Buffer.byteLength(JSON.stringify(value)) <= REQUEST_BYTES_MAX;
