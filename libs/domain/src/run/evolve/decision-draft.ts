import type { RunEvent } from '../model/events.js';
import { evolve } from './evolve.js';
import { type Run, type Session, sessionOf } from '../model/state.js';

/** What the rules need to know of a session's keys. Keys are never journaled, so this lives only in memory. */
export interface KeyboardState {
  /** Keys are being written, so no answer or line can be. */
  readonly writing: boolean;
  readonly typedAt: number;
  readonly droppedAt: number;
  readonly renewedAt: number;
}

export interface SupervisedRun {
  readonly run: Run;
  readonly keyboards: ReadonlyMap<string, KeyboardState>;
}

export interface DecisionContext {
  readonly now: number;
  readonly journalFailed: boolean;
  /** The supervisor is shutting down: it finishes what it began, and begins nothing. */
  readonly draining: boolean;
}

const IDLE_KEYBOARD: KeyboardState = { writing: false, typedAt: 0, droppedAt: 0, renewedAt: 0 };

export function keyboardOf({ keyboards }: SupervisedRun, { agent }: Session): KeyboardState {
  return keyboards.get(agent.agentId) ?? IDLE_KEYBOARD;
}

/** One decision in the making. Each event is applied as it is added, so the next rule sees its effect. */
export class DecisionDraft implements SupervisedRun {
  run: Run;
  keyboards: ReadonlyMap<string, KeyboardState>;
  readonly events: RunEvent[] = [];
  readonly now: number;

  constructor(
    { run, keyboards }: SupervisedRun,
    readonly context: DecisionContext,
  ) {
    this.run = run;
    this.keyboards = keyboards;
    this.now = context.now;
  }

  add(event: RunEvent): void {
    this.events.push(event);
    this.run = evolve(this.run, event, this.now);
  }

  /** The session as it stands after the events added so far. */
  latest(session: Session): Session {
    return sessionOf(this.run, session.agent.agentId) ?? session;
  }

  updateKeyboard(session: Session, change: Partial<KeyboardState>): void {
    this.keyboards = new Map(this.keyboards).set(session.agent.agentId, { ...keyboardOf(this, session), ...change });
  }
}
