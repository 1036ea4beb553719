const TASK_REASONS = {
  kept: 'kept from the earlier run',
  exited: 'ended by a signal',
  turn_ended: '',
  denied: 'its turn ended on a denial',
  turn_interrupted: 'its turn was interrupted, or ended in an error',
  exited_early: 'the agent exited before its turn ended',
  launch_failed: 'it could not be launched',
  stalled: 'it was silent for too long',
  runner_lost: 'its runner died',
  runner_shutdown: 'its runner was shut down',
  stopped: 'stopped by a person',
  prompt_timeout: 'a prompt waited too long',
  wall_expired: "the plan's time ran out",
  launch_cap: 'the run has had all its launches',
  blocked: 'blocked by',
} as const;

export type TaskReason = keyof typeof TASK_REASONS;

/** Why a task ended as it did, or nothing where its status says it all. */
export function reasonInWords({
  reason,
  exitCode,
  blockers,
}: {
  readonly reason: TaskReason | null;
  readonly exitCode: number | null;
  readonly blockers: readonly string[];
}): string {
  if (reason === 'exited' && exitCode !== null) return exitCode === 0 ? '' : `exit code ${exitCode}`;
  return reason === null ? '' : [TASK_REASONS[reason], blockers.join(', ')].join(' ').trim();
}

/** A task's status as a person is told it. Neither kind of skip is an error. */
export function statusInWords(status: string): string {
  if (status === 'dependency_failed' || status === 'budget_exhausted') return 'skipped';
  return status === 'waiting' ? 'waits on a person' : status;
}
