import type { Refusal, RefusalCode } from '#domain/refusals';

export const STATUS_CODES: readonly (readonly [number, readonly RefusalCode[]])[] = [
  [
    400,
    [
      'request_invalid',
      'config_invalid',
      'plan_invalid',
      'answer_invalid',
      'reason_invalid',
      'line_invalid',
      'empty_decision',
      'too_many_agents',
    ],
  ],
  [401, ['unauthorized']],
  [
    403,
    [
      'forbidden',
      'read_only_actor',
      'operators_only',
      'owner_only',
      'launch_forbidden',
      'remember_forbidden',
      'sign_in_failed',
    ],
  ],
  [404, ['not_found', 'run_unknown', 'agent_unknown', 'delivery_unknown', 'token_unknown', 'rule_unknown']],
  [413, ['request_too_large']],
  [429, ['rate_limited']],
  [500, ['internal_error', 'journal_damaged']],
  [
    503,
    [
      'audit_unavailable',
      'runtime_stopped',
      'supervisor_unavailable',
      'runner_unavailable',
      'projector_unavailable',
      'index_unavailable',
      'tokens_unavailable',
      'rules_unavailable',
      'run_moving',
      'runners_full',
    ],
  ],
];

/** A code that is not listed gets 409: the request conflicts with the state of the run. */
export function statusOf({ code }: Refusal): number {
  return STATUS_CODES.find(([, codes]) => codes.includes(code))?.[0] ?? 409;
}
