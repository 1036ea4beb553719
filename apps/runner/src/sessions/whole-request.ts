import type { WholeRequest } from '#contracts/messages/runner';
import { REQUEST_BYTES_MAX } from '#domain/limits';
import { showChanges } from '#domain/redaction/show-changes';
import { showCredentialQuestion, showQuestion } from '#domain/redaction/show-question';
import type { AgentSession } from './agent-session.js';

/** The journal keeps only the start of a long request, and no file's content, so a person reads those from here. */
export function wholeRequest({ running, secrets: { redactor } }: AgentSession, promptId: string): WholeRequest | null {
  const dialog = running?.prompts.open?.id === promptId ? running.prompts.open : undefined;
  const prompt = dialog ? { ...dialog.detected, action: dialog.action } : running?.calls.heldPrompt(promptId);
  if (!prompt) return null;
  const { question, action } = prompt;
  if (!fitsInAMessage([question.subject, question.toolCall])) return null;
  const changes = question.changes ?? running?.calls.changesOf(action?.id);
  const whole = {
    ...showQuestion(question, redactor, { uncut: true }),
    ...(changes && { changes: showChanges(changes, redactor) }),
    ...(question.kind === 'credential' && { asks: showCredentialQuestion(question, redactor) }),
  };
  return fitsInAMessage(whole) ? whole : null;
}

const fitsInAMessage = (value: object): boolean => Buffer.byteLength(JSON.stringify(value)) <= REQUEST_BYTES_MAX;
