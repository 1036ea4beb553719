import { isAlive, type Session } from '../../run/model/state.js';

/** How far into its recording a session is at a time. Infinity once its process has ended. */
export function positionInRecording(session: Session, at: number): number {
  const { recording, prompt } = session;
  if (!recording || !isAlive(session)) return Infinity;
  // The runner's own mark is exact. A time is only as good as two clocks, and is cut to the millisecond.
  const marked = prompt?.recordedAtMs ?? null;
  if (marked !== null && at <= (prompt?.detectedAt ?? 0)) return marked;
  return Math.max(at - recording.startedAt, marked ?? 0);
}
