import type { Question } from '#domain/question';
import type { Request } from '#terminal';
import type { HookCall } from './hook-server.js';
import { DENIAL } from './requested.js';

/** A call of the `PermissionRequest` hook, which Claude Code and Codex answer in the same words. */
export function permissionRequest(call: HookCall, question: Question): Required<Omit<Request, 'beforeDialog'>> {
  return {
    question,
    reply(choice, deadlineMs) {
      const decision = choice === 'allow' ? { behavior: 'allow' } : { behavior: 'deny', message: DENIAL };
      return call.answer({ hookSpecificOutput: { hookEventName: 'PermissionRequest', decision } }, deadlineMs);
    },
    release: () => call.release(),
  };
}
