import { playbackSteps, type Step, taskStanding, type TaskStanding } from '#domain/projections/playback-steps';
import { pipe } from '#domain/projections/projection';
import type { TerminalSize } from '#domain/launch';
import type { TaskView } from '#domain/projections/views/plan-view';
import { type IndexedRecording, RecordingIndex } from '#domain/projections/recording-index';
import type { Recording } from '#domain/run/model/events';
import { framesOf } from '#terminal/recording/segment';
import { type Archive, foldArchive } from './archive.js';
import { ArchiveError } from './errors.js';
import { type Cut, RecordingReader } from './recording-reader.js';

/** A browser holds the whole page in memory. */
const STEPS_MAX = 100_000;
const OUTPUT_BYTES_MAX = 128 * 2 ** 20;
const TOO_LARGE = 'The run is too large for one page. Use `belay replay --at` and `--screen`.';

export type Frame = readonly [atMs: number, content: string | TerminalSize];

export interface SegmentTimes {
  readonly index: number;
  readonly fromMs: number;
  readonly untilMs: number;
}

/** A part of a recording that plays by itself: its first frames give the terminal's size and draw its screen. */
export interface StorySegment {
  readonly frames: readonly Frame[];
  /** Why it cannot be played. */
  readonly absent?: string;
}

export interface StoryCast extends Recording {
  readonly frames: readonly Frame[];
  readonly size?: TerminalSize;
  /** What follows `frames`, if `inlineBytes` was given. Each is fetched by its index. */
  readonly segments?: readonly SegmentTimes[];
  readonly cut?: Cut;
  /** Why it cannot be played. */
  readonly absent?: string;
}

export interface Story {
  readonly runId: string;
  readonly startedAt: number;
  readonly agents: readonly { readonly id: string; readonly command: string }[];
  /** A plan's tasks as they stood at its start. Empty for any other run. */
  readonly tasks: readonly (Pick<TaskView, 'id' | 'dependsOn'> & TaskStanding)[];
  readonly steps: readonly Step[];
  readonly casts: readonly StoryCast[];
}

/**
 * All that a browser needs to play a run's terminals and decisions together. Once it holds `inlineBytes` of output, it
 * only lists the segments of the rest.
 */
export async function storyOf(archive: Archive, inlineBytes = Infinity): Promise<Story> {
  const steps: Step[] = [];
  let tasks: Story['tasks'] = [];
  const recordings = new RecordingIndex();
  const collectSteps = pipe(playbackSteps, (step: Step, { seq, sessions }) => {
    if (steps.push(step) > STEPS_MAX) throw tooLarge();
    if (seq > 1) return;
    tasks = sessions.flatMap((each) =>
      each.task ? { id: each.task.id, dependsOn: each.task.dependsOn, ...taskStanding(each, each.task) } : [],
    );
  });
  const run = await foldArchive(archive, [recordings, collectSteps]);

  const inline = { bytes: 0, most: inlineBytes };
  const casts: StoryCast[] = [];
  for (const indexed of recordings.all) casts.push(await castOf(archive, indexed, inline));
  const agents = run.sessions.map(({ agent: { agentId, command } }) => ({ id: agentId, command }));
  return { runId: run.id, startedAt: run.startedAt, agents, tasks, steps, casts };
}

export function tooLarge(): ArchiveError {
  return new ArchiveError('run_too_large', TOO_LARGE);
}

/** Reads the run's events once, and gives the function that reads any segment of its recordings. */
export async function segmentsOf(archive: Archive): Promise<(name: string, index: number) => Promise<StorySegment>> {
  const recordings = new RecordingIndex();
  await foldArchive(archive, [recordings]);
  const readers = new Map(recordings.all.map((each) => [each.recording.name, new RecordingReader(archive, each)]));
  return async (name, index) => {
    const segment = (await readers.get(name)?.segment(index)) ?? 'the run has no such recording';
    if (typeof segment === 'string') return { frames: [], absent: segment };
    return { frames: [[0, segment.size], [0, segment.drawing], ...framesOf(segment)] };
  };
}

async function castOf(
  archive: Archive,
  indexed: IndexedRecording,
  inline: { bytes: number; readonly most: number },
): Promise<StoryCast> {
  const reader = new RecordingReader(archive, indexed);
  const frames: Frame[][] = [];
  const segments: SegmentTimes[] = [];
  let size: TerminalSize | undefined;
  let cut: Cut | undefined;
  for (const [index, { fromMs, untilMs }] of reader.stretches.entries()) {
    const isListed = inline.bytes >= inline.most;
    // Only reading the last one tells whether the recording was cut.
    if (isListed && untilMs !== undefined && index < reader.stretches.length - 1) {
      segments.push({ index, fromMs, untilMs });
      continue;
    }
    const segment = await reader.segment(index);
    if (typeof segment === 'string' && frames.length === 0)
      return { ...indexed.recording, frames: [], absent: segment };
    if (typeof segment === 'string') {
      // Fetching it gives the reason, and the rest still plays.
      segments.push({ index, fromMs, untilMs: untilMs ?? fromMs });
      continue;
    }
    if (index === 0) size = segment.size;
    cut = segment.cut;
    if (isListed || segments.length > 0)
      segments.push({ index, fromMs, untilMs: segment.events.at(-1)?.atMs ?? fromMs });
    else {
      for (const event of segment.events) if (event.type === 'output') inline.bytes += event.bytes.length;
      if (inline.bytes > OUTPUT_BYTES_MAX) throw tooLarge();
      frames.push(framesOf(segment));
    }
  }
  return { ...indexed.recording, frames: frames.flat(), size, cut, ...(segments.length > 0 && { segments }) };
}
