import { stripVTControlCharacters } from 'node:util';
import type { TurnError } from '#agents';
import type { Cancel, Clock } from '#domain/clock';
import type { TaskLaunch } from '#domain/launch';
import { TimingCheck } from '#domain/timings/timing-check';
import type { Fact } from '#domain/run/model/facts';
import type { Activity } from '#domain/run/model/events';
import type { Notes } from '#platform/notes';

export const OUTPUT_BYTES = 1024 * 1024;
const REPEAT_SILENCE_MS = 1000;
/** Idleness ends a turn only after this long: agents pause between steps, and a callback can trail the repaint. */
const IDLE_FOR_MS = 5000;
/** How long an agent must stay idle once it has called back to say that its turn has ended. */
const IDLE_AFTER_REPORT_MS = 500;
/** A return to the first column, and an erasure from there. */
const ERASES_LINE = /(?:\r|\x1b\[1?G)\x1b\[[02]?K/;

export interface Attempt {
  readonly agentId: string;
  readonly process: number;
  readonly notes?: Notes;
  /** Whether the agent calls back when a turn has ended. Undefined for a program that exits when it is done. */
  reportsTurns(): boolean | undefined;
  hasOpenPrompt(): boolean;
  /** Its hooks tell of its progress, so a spinner or a clock on its screen is none. */
  hasHooks(): boolean;
  isRunningCommand(): boolean;
  screenText(): string;
  report(fact: Fact): void;
  /** Takes its last message, or all that it printed, just before the end of its turn or its exit is reported. */
  concluded?(text: string, timings: TimingCheck): void;
}

/** Monitors one attempt at a task: reports long silence and the end of the agent's turn, and collects its output. */
export class AttemptMonitor {
  private readonly timings: TimingCheck;
  private lastOutputAt: number;
  /** What its provider last answered, if that was an error and there has been no progress since. */
  private error: TurnError | undefined;
  private chunks: Uint8Array[] = [];
  private bytes = 0;
  private isCut = false;
  private hasWorked: boolean;
  private lastActivity: Activity = 'unknown';
  /** Set when the agent calls back that its turn has ended, and cleared if it prompts or starts another. */
  private reportedEnd: { readonly message: string | undefined } | undefined;
  /** A turn was begun or interrupted, so an end that only the screen shows is reported as doubtful. */
  private needsReportedEnd: boolean;
  private finalText: string | undefined;
  private screenAtStop: string | undefined;
  private isOver = false;
  private cancelSilence: Cancel | undefined;
  private cancelIdle: Cancel | undefined;

  constructor(
    /** Undefined for an agent that is no task, and may be silent for any time. */
    task: TaskLaunch | undefined,
    private readonly attempt: Attempt,
    private readonly clock: Clock,
  ) {
    this.lastOutputAt = clock.now();
    const { notes } = attempt;
    this.timings = new TimingCheck(notes?.get('hasRun'));
    this.hasWorked = notes?.get('hasWorked') ?? false;
    this.needsReportedEnd = notes?.get('needsReportedEnd') ?? false;
    this.reportedEnd = notes?.get('reportedEnd');
    this.finalText = notes?.get('finalText');
    this.screenAtStop = notes?.get('screenAtStop');
    this.restartIdleTimer();
    if (task) this.cancelSilence = clock.after(task.stallMs, () => this.checkSilence(task));
  }

  /** What the agent said last, if it has reported that. Plain, but not yet redacted. */
  get lastMessage(): string {
    return plainText(this.reportedEnd?.message ?? '').trimEnd();
  }

  /** A sign of life that is not the task's output. A headless agent may print nothing until it is done. */
  stirred(): void {
    this.lastOutputAt = this.clock.now();
    this.error = undefined;
  }

  /** Some agents try again for longer than a task may be silent. */
  requestFailed(error: TurnError): void {
    this.error = error;
  }

  /** `isCut` says that some output before this is missing. */
  output(bytes: Uint8Array, isCut = false): void {
    if (!this.attempt.hasHooks()) this.stirred();
    this.isCut ||= isCut;
    this.chunks.push(bytes);
    this.bytes += bytes.length;
    if (this.bytes < 2 * OUTPUT_BYTES) return;
    this.chunks = [Buffer.concat(this.chunks).subarray(-OUTPUT_BYTES)];
    this.bytes = OUTPUT_BYTES;
    this.isCut = true;
  }

  /** One of the agent's commands has run. */
  ran(command: string, printed: string | undefined): void {
    this.attempt.notes?.set('hasRun', true);
    this.timings.ran(command, printed && plainText(printed));
  }

  /** A prompt shows that the agent has started work and has not finished. */
  prompted(): void {
    this.hasWorked = true;
    this.reportedEnd = undefined;
    this.restartIdleTimer();
  }

  activity(activity: Activity): void {
    this.lastActivity = activity;
    this.hasWorked ||= activity === 'working';
    this.restartIdleTimer();
  }

  /** The user's own settings for the agent may make it go on, so this counts only once the agent stays idle. */
  turnEnded(message: string | undefined): void {
    this.stirred();
    this.reportedEnd = { message };
    this.restartIdleTimer();
  }

  turnUnfinished(): void {
    this.needsReportedEnd = true;
    this.prompted();
  }

  /** A full-screen agent clears what it had said as it exits. */
  stopping(): void {
    this.attempt.notes?.set('screenAtStop', (this.screenAtStop ??= this.attempt.screenText()));
  }

  end(): void {
    this.isOver = true;
    this.cancelSilence?.();
    this.cancelIdle?.();
    if (this.attempt.reportsTurns() === undefined) this.attempt.concluded?.(this.text(), this.timings);
  }

  /** An interactive agent's last message or screen, or else all that was printed. Plain, but not yet redacted. */
  text(): string {
    if (this.attempt.reportsTurns() !== undefined)
      return plainText(this.finalText ?? this.screenAtStop ?? this.attempt.screenText());
    const printed = Buffer.concat(this.chunks);
    if (!this.isCut && printed.length <= OUTPUT_BYTES) return plainText(printed.toString());
    // From a line's start, so that no secret is cut in half and missed.
    const end = printed
      .subarray(-OUTPUT_BYTES)
      .toString()
      .replace(/^[^\n]*\n?/, '');
    return `[Only the last ${OUTPUT_BYTES / 1024} KiB are kept here.]\n${plainText(end)}`;
  }

  private checkSilence(task: TaskLaunch): void {
    const leftMs = this.lastOutputAt + task.stallMs - this.clock.now();
    const { agentId, process } = this.attempt;
    const isBusy = this.attempt.hasOpenPrompt() || this.attempt.isRunningCommand();
    if (leftMs <= 0 && !isBusy)
      this.attempt.report({ type: 'Silent', agentId, process, ...(this.error && { error: this.error }) });
    this.cancelSilence = this.clock.after(leftMs > 0 ? leftMs : REPEAT_SILENCE_MS, () => this.checkSilence(task));
  }

  private restartIdleTimer(): void {
    this.cancelIdle?.();
    const { lastActivity, reportedEnd, hasWorked, needsReportedEnd } = this;
    for (const [name, value] of Object.entries({ reportedEnd, hasWorked, needsReportedEnd }))
      this.attempt.notes?.set(name, value);
    // After a callback, a screen of unknown activity counts too, or an unreadable one would hold the task for ever.
    const mayBeOver = reportedEnd ? lastActivity !== 'working' : lastActivity === 'idle' && this.hasWorked;
    if (!mayBeOver || this.isOver || this.finalText !== undefined) return;
    this.cancelIdle = this.clock.after(
      reportedEnd && lastActivity === 'idle' ? IDLE_AFTER_REPORT_MS : IDLE_FOR_MS,
      () => this.onIdleTimer(),
    );
  }

  private onIdleTimer(): void {
    const { agentId, process } = this.attempt;
    const reportsTurns = this.attempt.reportsTurns();
    if (reportsTurns === undefined) return;
    if (this.attempt.hasOpenPrompt()) return this.restartIdleTimer();
    this.finalText = this.reportedEnd?.message ?? this.attempt.screenText();
    this.attempt.notes?.set('finalText', this.finalText);
    const seenBy = this.reportedEnd ? 'hook' : reportsTurns || this.needsReportedEnd ? 'silent_hook' : 'screen';
    this.attempt.concluded?.(this.text(), this.timings);
    this.attempt.report({ type: 'TurnEnded', agentId, process, seenBy });
  }
}

/** Strips control sequences. A line that was drawn over, such as a progress bar, keeps only its last drawing. */
function plainText(text: string): string {
  return text
    .split('\n')
    .map((line) => stripVTControlCharacters(line.split(ERASES_LINE).at(-1) ?? ''))
    .map((line) => line.split('\r').findLast(Boolean) ?? '')
    .join('\n')
    .replaceAll(/[\x00-\x08\x0b-\x1f\x7f-\x9f]/g, '');
}
