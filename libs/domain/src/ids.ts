/** Prompt and delivery ids begin with their run's id, so that any of them can be routed without a look-up. */
export const RUN_ID = /^[0-9a-z]{8}$/;

export function promptIdFor(runId: string, number: number, salt: string): string {
  // The salt keeps a mistyped or guessed id from naming another prompt.
  return `${runId}-${number.toString(36)}${salt}`;
}

export function deliveryIdFor(runId: string, seq: number): string {
  return `${runId}-w${seq}`;
}

export function ruleIdFor(runId: string, seq: number): string {
  return `${runId}-r${seq}`;
}

/** The `seq` of the event that began a delivery, or 0 for what is no delivery's id. */
export function seqOfDelivery(deliveryId: string): number {
  return Number(/-w(\d+)$/.exec(deliveryId)?.[1] ?? 0);
}

export function runOf(id: string): string | undefined {
  const [runId] = id.split('-');
  return runId !== undefined && RUN_ID.test(runId) ? runId : undefined;
}

/** The runner of a data folder's shared server, and any that was given no other id. */
export const MAIN_RUNNER = 'main';

/** An agent's id for a conversation. It goes on a command line, where it must not pass for a flag. */
export const CONVERSATION_ID = /^\w[\w-]{0,127}$/;
