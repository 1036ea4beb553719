import { positionInRecording } from '#domain/projections/views/recording-position';
import { timelineEntry, type Tone } from '#domain/projections/timeline';
import type { TerminalSize } from '#domain/launch';
import type { Task } from '#domain/run/model/plan-state';
import { taskReasonInWords } from '#domain/reasons';
import { taskStatus, type TaskView } from '#domain/projections/views/plan-view';
import type { Recording } from '#domain/run/model/events';
import { type Session, sessionOf } from '#domain/run/model/state';
import { describeStatus } from '#domain/projections/views/describe-status';
import { agentView } from '#domain/projections/views/views';
import { type Archive, foldArchive } from './archive.js';
import { ArchiveError } from './errors.js';
import { RecordingIndex } from '#domain/projections/recording-index';
import { loadCast, type PlayableCast } from './screens.js';

/** A browser holds the whole page in memory. */
const STEPS_MAX = 100_000;
const OUTPUT_BYTES_MAX = 128 * 2 ** 20;

/** An event that is told, or that changes how an agent stands. */
export interface Step {
  readonly seq: number;
  readonly at: number;
  readonly tone?: Tone;
  readonly text?: string;
  readonly agent?: {
    readonly id: string;
    readonly status: string;
    readonly recording?: string;
    readonly atMs: number;
    readonly task?: TaskStanding;
  };
}

export interface TaskStanding {
  readonly status: TaskView['status'];
  readonly detail: string;
}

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
  /** Of a plan, as they stood at its start. */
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
  const run = await foldArchive(archive, (event, before, after) => {
    const { data, seq } = event;
    recordings.take(event);
    if (!before)
      tasks = after.sessions.flatMap((each) =>
        each.task ? { id: each.task.id, dependsOn: each.task.dependsOn, ...standingOf(each, each.task) } : [],
      );
    const at = Date.parse(event.at);
    const session = 'agentId' in data ? sessionOf(after, data.agentId) : undefined;
    const { tone, text } = timelineEntry(event, before) ?? {};
    const agent = session && {
      id: session.agent.agentId,
      status: describeStatus(agentView(after, session, false)),
      recording: session.recording?.name,
      // JSON has no Infinity.
      atMs: Math.min(positionInRecording(session, at), Number.MAX_SAFE_INTEGER),
      ...(session.task && { task: standingOf(session, session.task) }),
    };
    if ((agent ?? text) && steps.push({ seq, at, tone, text, agent }) > STEPS_MAX) throw tooLarge;
  });

  let bytes = 0;
  const casts: StoryCast[] = [];
  for (const facts of recordings.all) {
    const cast = await loadCast(archive, facts);
    const frames = (typeof cast === 'string' ? [] : cast.events).flatMap((event): Frame[] => {
      if (event.type !== 'output') return event.type === 'resize' ? [[event.atMs, event.size]] : [];
      if ((bytes += event.bytes.length) > OUTPUT_BYTES_MAX) throw tooLarge;
      return [[event.atMs, new TextDecoder().decode(event.bytes)]];
    });
    casts.push({
      ...facts.recording,
      frames,
      ...(typeof cast === 'string' ? { absent: cast } : { size: cast.size, cut: cast.cut }),
    });
  }
  const agents = run.sessions.map(({ agent: { agentId, command } }) => ({ id: agentId, command }));
  return { runId: run.id, startedAt: run.startedAt, agents, tasks, steps, casts };
}

function standingOf(session: Session, task: Task): TaskStanding {
  return { status: taskStatus(session, task), detail: task.outcome ? taskReasonInWords(task.outcome) : '' };
}
