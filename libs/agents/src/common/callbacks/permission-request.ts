import type { Question } from '#domain/question';
import type { AgentRequest } from '#terminal';
import type { Callback } from './server.js';
import { DENIAL_MESSAGE } from '../questions.js';

/** A callback from a `PermissionRequest` hook, whose reply has the same format in every agent that can take one. */
export function permissionRequest(
  callback: Callback,
  question: Question,
): Required<Omit<AgentRequest, 'beforeDialog'>> {
  return {
    question,
    reply(choice, deadlineMs) {
      const decision = choice === 'allow' ? { behavior: 'allow' } : { behavior: 'deny', message: DENIAL_MESSAGE };
      return callback.answer({ hookSpecificOutput: { hookEventName: 'PermissionRequest', decision } }, deadlineMs);
    },
    release: () => callback.release(),
  };
}
