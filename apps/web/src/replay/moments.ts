import type { SegmentTimes, Story, StoryCast } from '#archive/story';
import type { Step } from '#domain/projections/playback-steps';

/** Output is grouped into scrubber positions at least this far apart. */
const FRAME_MS = 100;
/** The times of a segment's output are not known until it is loaded, so it gets up to this many even positions. */
const SEGMENT_POSITIONS = 600;
/** Playback shortens any longer pause to this. */
const WAIT_MS_MAX = 1000;
const ROUNDING_MS = 0.0005;

/** A position of the scrubber: an event, or terminal output between two events. */
export interface Moment {
  readonly at: number;
  /** The index of the story's last step at or before this moment. */
  readonly step: number;
  /** Set if this is an event that has a row in the timeline. */
  readonly event?: Step | undefined;
}

/** An agent's status at a moment, and the position in its recording. */
export interface AgentState {
  readonly status?: string | undefined;
  readonly coverage?: string | undefined;
  readonly spend?: string | undefined;
  readonly cast?: StoryCast | undefined;
  readonly atMs: number;
  /** Why its screen cannot be shown for that moment. */
  readonly noScreen?: string | undefined;
}

export function momentsOf({ steps, casts }: Story): Moment[] {
  const printed = casts.flatMap(({ startedAt, frames, segments = [] }) =>
    [...frames.map(([atMs]) => atMs), ...segments.flatMap(positionsIn)].map(
      (atMs) => Math.ceil((startedAt + atMs) / FRAME_MS) * FRAME_MS,
    ),
  );
  const times = [...new Set(printed)].sort((one, other) => other - one);
  const moments: Moment[] = [];
  for (const [step, event] of steps.entries()) {
    moments.push({ at: event.at, step, event: event.text === undefined ? undefined : event });
    const until = steps[step + 1]?.at ?? Infinity;
    for (let at = times.at(-1); at !== undefined && at < until; at = times.at(-1)) {
      times.pop();
      if (at > event.at) moments.push({ at, step });
    }
  }
  return moments;
}

function positionsIn({ fromMs, untilMs }: SegmentTimes): number[] {
  const gaps = Math.max(1, Math.min(SEGMENT_POSITIONS, Math.ceil((untilMs - fromMs) / FRAME_MS)));
  return Array.from({ length: gaps + 1 }, (_, gap) => fromMs + ((untilMs - fromMs) * gap) / gaps);
}

export function waitBetween(moment: Moment, next: Moment): number {
  return Math.min(next.at - moment.at, WAIT_MS_MAX);
}

export function agentStateAt({ steps, casts }: Story, agentId: string, { at, step }: Moment): AgentState {
  const last = steps.findLast(({ agent }, index) => index <= step && agent?.id === agentId);
  const cast = casts.find(({ name }) => name === last?.agent?.recording);
  const { status, coverage, spend } = last?.agent ?? {};
  if (!last?.agent || !cast) return { status, coverage, spend, atMs: 0 };
  const atMs = at > last.at ? Math.max(last.agent.atMs, at - cast.startedAt) : last.agent.atMs;
  const noScreen = cast.absent ?? (cast.cut && atMs > cast.cut.atMs + ROUNDING_MS ? cast.cut.why : undefined);
  return noScreen
    ? { status, coverage, spend, atMs, noScreen }
    : { status, coverage, spend, cast, atMs: atMs + ROUNDING_MS };
}

export function tasksAt({ tasks, steps }: Story, { step }: Moment): Story['tasks'] {
  const states = new Map(steps.slice(0, step + 1).map(({ agent }) => [agent?.id, agent?.task]));
  return tasks.map((task) => ({ ...task, ...states.get(task.id) }));
}
