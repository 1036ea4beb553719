/** How a run stands. `unreadable`: its journal is damaged, or of a newer Belay. */
export const RUN_OUTCOMES = ['live', 'succeeded', 'failed', 'stopped', 'unreadable'] as const;
export type RunOutcome = (typeof RUN_OUTCOMES)[number];
