import type { JournalReport } from '#journal';

export type CheckResult = readonly [status: 'ok' | 'warning' | 'failed', message: string];

export function checkJournal({ detail, syncsBeforeAck, nodesBehind = [] }: JournalReport): CheckResult[] {
  const behind = nodesBehind.map((node): CheckResult => ['warning', `Its copy on ${node} is behind or out of reach.`]);
  if (syncsBeforeAck === true) return [['ok', detail], ...behind];
  if (syncsBeforeAck === 'unknown')
    return [['warning', `${detail} Belay cannot tell whether it syncs before it acknowledges.`], ...behind];
  const loss = 'It acknowledges before it syncs, so a power cut can lose a decision that an agent has already had.';
  return [['failed', `${detail} ${loss}`], ...behind];
}
