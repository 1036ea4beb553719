import type { RefusalCode } from '#domain/refusals';

/** The server's messages are written for the command line. These replace the ones that would mislead in a browser. */
const MESSAGES: Partial<Record<RefusalCode, string>> = {
  agent_not_running: 'The agent is not running.',
  agent_unknown: 'That run has no such agent.',
  audit_unavailable: 'The journal cannot be written, so the run is frozen and nothing was sent.',
  decision_in_flight: 'Something else is being written to this agent, and nothing was sent.',
  decision_stale: 'That prompt is no longer pending, and nothing was sent.',
  delivery_uncertain:
    'It is not known whether the input reached the agent, so the agent is frozen and takes no more. Do not send it again.',
  delivery_unknown: 'There is no such delivery, or it is no longer uncertain.',
  deny_only: 'The policy denies this request, so it can only be denied.',
  hand_held: 'Someone else holds this terminal.',
  not_holder: 'Someone else holds this terminal, so nothing was sent.',
  run_stale: 'That run is no longer live.',
  run_unknown: 'There is no such run.',
  supervisor_unavailable:
    'The supervisor did not answer, so it is not known whether it acted. Check the agent before you try again.',
  typed_at_terminal: 'Someone typed at this prompt in its terminal. Finish answering it there.',
};

export function refusalMessage({ code, message }: { code: RefusalCode; message: string }): string {
  return MESSAGES[code] ?? message;
}
