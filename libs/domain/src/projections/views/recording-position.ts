import { isAlive, type Session } from '../../run/model/state.js';

/** How many milliseconds into its recording a session is at a given time. Infinity once its process has ended. */
export function positionInRecording(session: Session, at: number): number {
  const { recording } = session;
  const prompt = session.prompts.at(-1);
  if (!recording || !isAlive(session)) return Infinity;
  // The position that the runner noted for a prompt is exact. One computed from a time depends on two clocks.
  const marked = prompt?.recordedAtMs ?? null;
  if (marked !== null && at <= (prompt?.detectedAt ?? 0)) return marked;
  return Math.max(at - recording.startedAt, marked ?? 0);
}
