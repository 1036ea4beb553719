import type { Choice, Question } from '#domain/question';
import type { Reply } from '#terminal';
import type { AgentCall } from '../calls.js';
import type { JsonObject } from '../json.js';
import type { LaunchContext } from '../launch.js';
import { DENIAL_MESSAGE } from '../questions.js';
import type { Callback } from './server.js';

/** What an agent's hook prints to give an answer. */
export type ReplyFormat = (choice: Choice, message: string) => JsonObject;

export function replyTo(callback: Callback, format: ReplyFormat): Reply {
  return (choice, deadlineMs, message = DENIAL_MESSAGE) => callback.answer(format(choice, message), deadlineMs);
}

/** Keeps the callback of a before-tool hook open until the call is in the journal, and released or answered. */
export function holdCall(
  callback: Callback,
  { calls }: LaunchContext,
  call: Omit<AgentCall, 'hold'>,
  format: ReplyFormat,
  release = () => callback.release(),
): void {
  const hold = { reply: replyTo(callback, format), release };
  callback.onAbandoned(() => calls.abandoned(hold));
  calls.called({ ...call, hold });
}

/** Keeps a callback open until the policy or a person has answered, for an agent that will draw no dialog. */
export function holdRequest(
  callback: Callback,
  { calls }: LaunchContext,
  asked: { readonly question: Question; readonly callId?: string },
  format: ReplyFormat,
): void {
  const request = { ...asked, reply: replyTo(callback, format) };
  calls.asked(request);
  callback.onAbandoned(() => calls.abandoned(request));
}
