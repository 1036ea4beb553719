import type { Task } from '../run/model/plan-state.js';
import type { Envelope } from '../run/model/envelope.js';
import { type Run, type Session, sessionOf } from '../run/model/state.js';
import { taskReasonInWords } from '../reasons.js';
import type { Projection } from './projection.js';
import { timeline, type Tone } from './timeline.js';
import { describeCoverage } from './views/describe-coverage.js';
import { describeStatus } from './views/describe-status.js';
import { spendInWords } from './views/describe-usage.js';
import { taskStatus, type TaskView } from './views/plan-view.js';
import { positionInRecording } from './views/recording-position.js';
import { agentView } from './views/views.js';

/** An event that has a line in the timeline or concerns an agent, with that agent's state after it. */
export interface Step {
  readonly seq: number;
  readonly at: number;
  readonly tone?: Tone;
  readonly text?: string;
  readonly agent?: {
    readonly id: string;
    readonly status: string;
    /** What Belay saw of it, in a few words. */
    readonly coverage?: string;
    /** What it had spent, in a few words. */
    readonly spend?: string;
    readonly recording?: string;
    readonly atMs: number;
    readonly task?: TaskStanding;
    /** Its screen now shows what it had to say, which a full-screen agent clears when it exits. */
    readonly turnEnded?: true;
  };
}

export interface TaskStanding {
  readonly status: TaskView['status'];
  readonly detail: string;
}

/** The steps that a browser plays beside a run's recordings. */
export const playbackSteps = {
  handle(event: Envelope, before: Run | undefined, after: Run): Step | undefined {
    const { data, seq } = event;
    const at = Date.parse(event.at);
    const session = 'agentId' in data ? sessionOf(after, data.agentId) : undefined;
    const { tone, text } = timeline.handle(event, before) ?? {};
    const view = session && agentView(after, session, false);
    const agent = view && {
      id: session.agent.agentId,
      status: describeStatus(view),
      coverage: describeCoverage(view)?.label,
      ...(view.usage.totalTokens !== null && { spend: spendInWords(view.usage) }),
      recording: session.recording?.name,
      // JSON has no Infinity.
      atMs: Math.min(positionInRecording(session, at), Number.MAX_SAFE_INTEGER),
      ...(session.task && { task: taskStanding(session, session.task) }),
      ...(event.type === 'TurnEnded' && { turnEnded: true as const }),
    };
    return (agent ?? text) ? { seq, at, tone, text, agent } : undefined;
  },
} satisfies Projection<Step | undefined>;

export function taskStanding(session: Session, task: Task): TaskStanding {
  return { status: taskStatus(session, task), detail: task.outcome ? taskReasonInWords(task.outcome) : '' };
}
