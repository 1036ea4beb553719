import { playbackSteps, type Step, taskStanding, type TaskStanding } from '#domain/projections/playback-steps';
import { pipe } from '#domain/projections/projection';
import type { TerminalSize } from '#domain/launch';
import type { TaskView } from '#domain/projections/views/plan-view';
import { RecordingIndex } from '#domain/projections/recording-index';
import type { Recording } from '#domain/run/model/events';
import { type Archive, foldArchive } from './archive.js';
import { ArchiveError } from './errors.js';
import { loadCast, type PlayableCast } from './screens.js';

/** A browser holds the whole page in memory. */
const STEPS_MAX = 100_000;
const OUTPUT_BYTES_MAX = 128 * 2 ** 20;

export type Frame = readonly [atMs: number, content: string | TerminalSize];

export interface StoryCast extends Recording {
  readonly frames: readonly Frame[];
  readonly size?: TerminalSize;
  readonly cut?: PlayableCast['cut'];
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

/** All that a browser needs to play a run's terminals and decisions together. */
export async function storyOf(archive: Archive): Promise<Story> {
  const tooLarge = new ArchiveError(
    'run_too_large',
    'The run is too large for one page. Use `belay replay --at` and `--screen`.',
  );
  const steps: Step[] = [];
  let tasks: Story['tasks'] = [];
  const recordings = new RecordingIndex();
  const collectSteps = pipe(playbackSteps, (step: Step, { seq, sessions }) => {
    if (steps.push(step) > STEPS_MAX) throw tooLarge;
    if (seq > 1) return;
    tasks = sessions.flatMap((each) =>
      each.task ? { id: each.task.id, dependsOn: each.task.dependsOn, ...taskStanding(each, each.task) } : [],
    );
  });
  const run = await foldArchive(archive, [recordings, collectSteps]);

  let bytes = 0;
  const casts: StoryCast[] = [];
  for (const indexed of recordings.all) {
    const cast = await loadCast(archive, indexed);
    const frames = (typeof cast === 'string' ? [] : cast.events).flatMap((event): Frame[] => {
      if (event.type !== 'output') return event.type === 'resize' ? [[event.atMs, event.size]] : [];
      if ((bytes += event.bytes.length) > OUTPUT_BYTES_MAX) throw tooLarge;
      return [[event.atMs, new TextDecoder().decode(event.bytes)]];
    });
    casts.push({
      ...indexed.recording,
      frames,
      ...(typeof cast === 'string' ? { absent: cast } : { size: cast.size, cut: cast.cut }),
    });
  }
  const agents = run.sessions.map(({ agent: { agentId, command } }) => ({ id: agentId, command }));
  return { runId: run.id, startedAt: run.startedAt, agents, tasks, steps, casts };
}
