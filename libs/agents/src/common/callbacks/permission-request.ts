import type { Question } from '#domain/question';
import type { AgentRequest } from '#terminal';
import { replyTo, type ReplyFormat } from './hold.js';
import type { Callback } from './server.js';

/** The reply to a `PermissionRequest` hook has the same format in every agent that can take one. */
export const PERMISSION_REPLY: ReplyFormat = (behavior, message) => ({
  hookSpecificOutput: {
    hookEventName: 'PermissionRequest',
    decision: behavior === 'allow' ? { behavior } : { behavior, message },
  },
});

export function permissionRequest(
  callback: Callback,
  question: Question,
): Required<Pick<AgentRequest, 'question' | 'reply' | 'release'>> {
  return { question, reply: replyTo(callback, PERMISSION_REPLY), release: () => callback.release() };
}
