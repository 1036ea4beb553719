import type { Question } from '#domain/question';
import type { AgentRequest } from '#terminal';
import type { Callback } from './server.js';
import { DENIAL_MESSAGE } from '../questions.js';

/** A call of the `PermissionRequest` hook, which Claude Code and Codex answer in the same words. */
export function permissionRequest(call: Callback, question: Question): Required<Omit<AgentRequest, 'beforeDialog'>> {
  return {
    question,
    reply(choice, deadlineMs) {
      const decision = choice === 'allow' ? { behavior: 'allow' } : { behavior: 'deny', message: DENIAL_MESSAGE };
      return call.answer({ hookSpecificOutput: { hookEventName: 'PermissionRequest', decision } }, deadlineMs);
    },
    release: () => call.release(),
  };
}
