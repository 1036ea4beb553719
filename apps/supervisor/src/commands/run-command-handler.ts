import type { Cancel } from '#domain/clock';
import { Refusal } from '#domain/refusals';
import type { Command } from '#domain/run/model/commands';
import { type Decision, decide } from '#domain/run/decide';
import { nextAdvanceAt } from '#domain/run/advance';
import type { SupervisedRun } from '#domain/run/evolve/decision-draft';
import type { RunEvent } from '#domain/run/model/events';
import type { Run } from '#domain/run/model/state';
import { logFailure } from '#platform/retry';
import type { SupervisorPorts } from '../ports/supervisor-ports.js';
import type { RunStream } from './run-stream.js';

const COMMANDS_PER_COMMIT_MAX = 256;

interface QueuedCommand {
  readonly command: Command;
  readonly resolve: (decision: Decision) => void;
  readonly reject: (error: unknown) => void;
}

export interface CommandListener {
  /** The decision is on disk. This is the only moment at which anything may be done about it. */
  committed(decision: Decision, command: Command, before: Run): void;
  /** The run's state, `outageAt` or `retired` has changed. */
  changed(): void;
}

/** Decides for one run, one command after another, and lets nothing out before its events are durable. */
export class RunCommandHandler {
  /** When the journal failed. It is never cleared: a thaw makes a new handler from the journal. */
  outageAt: number | null = null;
  /** The run has ended or has passed to another supervisor, so this handler takes no more commands. */
  retired = false;
  /** The supervisor is stopping: it records outcomes, and begins nothing. */
  draining = false;
  private state: SupervisedRun;
  private readonly queue: QueuedCommand[] = [];
  private working = false;
  private lastAt = 0;
  private cancelTick: Cancel | undefined;

  constructor(
    run: Run,
    private readonly stream: RunStream,
    private readonly ports: Pick<SupervisorPorts, 'clock' | 'log'>,
    private readonly listener: CommandListener,
  ) {
    this.state = { run, keyboards: new Map() };
  }

  get run(): Run {
    return this.state.run;
  }

  get isIdle(): boolean {
    return !this.working;
  }

  /** Resolves once the decision is durable, or, if the journal has failed, with what may be done without it. */
  submit(command: Command): Promise<Decision> {
    return new Promise((resolve, reject) => {
      this.queue.push({ command, resolve, reject });
      if (!this.working) void this.drainQueue();
    });
  }

  /** For a command that is repeated until it takes effect, so that its sender can bear a failure. */
  submitBestEffort(command: Command): Promise<unknown> {
    return this.submit(command).catch(logFailure(this.ports.log, `${command.type} in run ${this.run.id}`));
  }

  retire(): void {
    if (this.retired) return;
    this.retired = true;
    this.cancelTick?.();
    this.listener.changed();
  }

  private async drainQueue(): Promise<void> {
    this.working = true;
    this.cancelTick?.();
    while (this.queue.length > 0 && !this.retired) await this.commitNext();
    for (const { reject } of this.queue.splice(0)) reject(new Refusal('supervisor_unavailable'));
    this.working = false;
    const tickAt = this.retired || this.draining || this.outageAt !== null ? undefined : nextAdvanceAt(this.state);
    if (tickAt !== undefined) {
      this.cancelTick = this.ports.clock.after(
        tickAt - this.ports.clock.now(),
        () => void this.submitBestEffort({ type: 'Tick' }),
      );
    }
    this.listener.changed();
  }

  /** Commands that waited together share one commit, and so one sync. */
  private async commitNext(): Promise<void> {
    const now = (this.lastAt = Math.max(this.lastAt, this.ports.clock.now()));
    const { decided, events, state } = this.decideQueued(now);
    if (this.outageAt !== null) {
      for (const { queued, decision } of decided) queued.resolve(decision);
      return;
    }
    const result = events.length > 0 ? await this.stream.append(events, now, state.run.endedAt !== null) : 'appended';
    if (result === 'appended') {
      this.state = state;
      for (const { queued, decision, before } of decided) {
        this.listener.committed(decision, queued.command, before);
        queued.resolve(decision);
      }
    } else {
      // They are decided again, so that each gets the refusal that now applies, and a stop still goes through.
      this.queue.unshift(...decided.map(({ queued }) => queued));
      if (result === 'conflict') this.retire();
      else this.outageAt = now;
    }
    if (this.queue.length > 0) this.listener.changed();
  }

  private decideQueued(now: number) {
    const context = { now, journalFailed: this.outageAt !== null, draining: this.draining };
    const decided: { queued: QueuedCommand; decision: Decision; before: Run }[] = [];
    const events: RunEvent[] = [];
    let { state } = this;
    // The end of a run closes its stream, so it is the last event of its commit.
    while (decided.length < COMMANDS_PER_COMMIT_MAX && events.at(-1)?.type !== 'RunEnded') {
      const queued = this.queue.shift();
      if (!queued) break;
      try {
        const decision = decide(state, queued.command, context);
        decided.push({ queued, decision, before: state.run });
        events.push(...decision.events);
        state = { run: decision.run, keyboards: decision.keyboards };
      } catch (error) {
        queued.reject(error);
      }
    }
    return { decided, events, state };
  }
}
