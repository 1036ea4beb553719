import type { Cancel, Clock } from '#domain/clock';
import type { TerminalSize } from '#domain/launch';
import type { Answer, Choice, InterceptPattern } from '#domain/question';
import { isTerminalReport } from '#domain/run/model/input';
import {
  question,
  type Activity,
  type Adapter,
  type Keys,
  type ScreenDialog,
  type ScreenReading,
} from '../reading/adapter.js';
import { silentWait, STILL_MS } from '../reading/silent-wait.js';
import type { ScreenMenu } from '../reading/menu-shape.js';
import { UserPatterns } from '../reading/user-patterns.js';
import { PromptLineTracker } from '../screen/prompt-line.js';
import type { Screen } from '../screen/screen.js';
import { View } from '../screen/view.js';
import type { TerminalState } from '../screen/terminal-state.js';
import { PromptTracker, type DetectedPrompt, type PromptListener, type ChannelCapabilities } from './prompt-tracker.js';
import type { AmountWritten, AgentRequest } from './agent-request.js';
import { Steadiness } from './steadiness.js';

/** A pause in the output this long ends a frame. */
const QUIET_MS = 10;
/** Output that never pauses is still read this often. */
const BUSY_MS = 100;
/** How long a frame that the program declared unfinished is waited for. */
const FRAME_MS_MAX = 1_000;
/** How many times the kernel is asked straight after output before a pause is awaited. More would slow a flood down. */
const EAGER_READS_MAX = 4;
/** Every write checks the prompt again, so a slow poll is enough to find one that was silently abandoned. */
const OPEN_POLL_MS_MIN = 250;
const POLL_MS_MAX = 10_000;
/** While no prompt is open, a wait could begin unseen, so the pause between polls grows past `STILL_MS` this much slower. */
const UNSEEN_SLOWDOWN = 12;
/** A person who is typing in an editor knows that it waits, so their pause must be this long to raise a prompt. */
const ATTENDED_MS = 60_000;
/** Slow polls of all sessions are aligned to this interval, since waking the process costs more than a reading. */
const POLL_BEAT_MS = 500;
const REFRESH_MS_MAX = 1_500;
const ACTIVITY_STEADY_MS = 150;

export interface DetectorListener extends PromptListener {
  activity(activity: Activity): void;
}

export interface DetectorOptions {
  readonly adapter: Adapter;
  readonly screen: Screen;
  readonly clock: Clock;
  readonly patterns: readonly InterceptPattern[];
  /** Reads the kernel's state of the terminal. All earlier output must be on the screen when this returns. */
  readonly probe: () => TerminalState;
  /**
   * Reads the output that came while this process was busy, so that our own delay is not taken for a pause. False if
   * more is known to be on its way.
   */
  readonly catchUp?: () => boolean;
  readonly channel?: ChannelCapabilities;
}

/** Chooses when to read one session's screen, has the adapter read it, and reports each prompt once. */
export class Detector {
  private readonly prompts: PromptTracker;
  private readonly lines: PromptLineTracker;
  private readonly patterns: UserPatterns;
  private readonly steadiness: Steadiness;
  private timer: { readonly at: number; readonly cancel: Cancel } | undefined;
  private changedAt: number;
  private changes = 0;
  private attended = { at: -Infinity, hasAnsweredSilence: false };
  /** When the screen first changed after the last reading. */
  private unreadSince: number | undefined;
  private eagerReads = 0;
  /** A person's last keys did not end a line. */
  private isMidLine = false;
  private waitsAtTypedLine = false;
  private reading = false;
  private needsAnotherRead = false;
  private ended = false;
  private waiting: (() => void)[] = [];
  private activity: { reported: Activity; seen: Activity; since: number } = {
    reported: 'unknown',
    seen: 'unknown',
    since: 0,
  };

  constructor(
    private readonly options: DetectorOptions,
    private readonly listener: DetectorListener,
  ) {
    this.prompts = new PromptTracker(listener, options.channel, options.adapter.guardMs);
    this.lines = new PromptLineTracker(options.screen);
    this.patterns = new UserPatterns(options.patterns);
    this.steadiness = new Steadiness(options.screen);
    this.changedAt = options.clock.now();
  }

  /** Call once the program runs, since it may wait without ever printing. */
  start(): void {
    this.readAt(this.stillAt);
  }

  /** Whether the open question has stood long enough for an answer to be typed at it. */
  get isSteady(): boolean {
    return this.prompts.current?.dialog?.typedAt === true || this.steadiness.isSteady(this.options.clock.now());
  }

  get open(): DetectedPrompt | undefined {
    return this.prompts.current?.prompt;
  }

  /** Whether a question is open at which nobody has typed. */
  get isAskingUntouched(): boolean {
    return this.prompts.current?.touched === false && !this.prompts.current.prompt.question.silent;
  }

  /** The open prompt's menu, as it was last read. */
  get menu(): ScreenMenu | undefined {
    return this.prompts.current?.dialog?.menu;
  }

  view(): View {
    return new View(this.options.screen, this.lines, this.options.probe);
  }

  /** Call after each write to the screen. */
  output(): void {
    if (this.options.adapter.lineOriented) this.prompts.closeConfirmedMenu();
    this.lines.output();
    this.changed();
    this.steadiness.output(this.changedAt);
    this.readIfBlocked();
  }

  /** Call before the keys are written, so that their echo is known for what it is. */
  typed(keys: string, canonical: boolean): void {
    if (isTerminalReport(keys)) return;
    this.lines.typed(keys, canonical);
    this.prompts.typed();
    this.prompts.operatedMenu(keys.endsWith(this.menu?.keys.confirm ?? '\r'));
    this.steadiness.typed();
    // What follows a key in the middle of a line is its echo, which should not wait for a reading.
    this.eagerReads = this.isMidLine ? EAGER_READS_MAX : 0;
    this.isMidLine = false;
    this.changed();
  }

  /** Call before `typed`, for keys that a person presses at the terminal. */
  pressed(keys: string): void {
    if (isTerminalReport(keys)) return;
    this.isMidLine = !keys.endsWith('\r');
    const hasAnsweredSilence = this.attended.hasAnsweredSilence || this.open?.question.silent === true;
    // A command that was entered may start a program whose wait this person cannot see.
    const isCommand = keys.endsWith('\r') && !this.options.screen.alternate && !hasAnsweredSilence;
    this.attended = { at: isCommand ? -Infinity : this.options.clock.now(), hasAnsweredSilence };
  }

  /** Call in place of `typed`, for keys that move or tick in the open menu and so cannot answer it. */
  movedInMenu(): void {
    this.prompts.operatedMenu(false);
  }

  resize(size: TerminalSize): void {
    this.lines.resizing();
    this.options.screen.resize(size);
    this.prompts.resized(this.options.clock.now());
    this.changed();
  }

  requested(request: AgentRequest): void {
    if (this.ended) request.release();
    else this.prompts.requests.add(request, this.options.clock.now());
    this.changed();
  }

  /** The agent or the channel ended this request. */
  withdrawn(request: AgentRequest): void {
    this.prompts.requests.remove(request);
    this.changed();
  }

  /** A function that sends this choice as the reply to the open prompt's request, if that can still be replied to. */
  replyFor(choice: Choice, message?: string): ((deadlineMs: number) => Promise<AmountWritten>) | undefined {
    const request = this.open?.request;
    if (!request?.reply || !this.prompts.requests.has(request)) return undefined;
    const { reply } = request;
    return (deadlineMs) => {
      if (!this.prompts.requests.has(request)) return Promise.resolve('none');
      this.prompts.replied(request);
      this.changed();
      return reply(choice, deadlineMs, message);
    };
  }

  /** The keys that give this answer to the open prompt, if the adapter knows them. */
  keysFor(answer: Answer): Keys | undefined {
    const { prompt, dialog } = this.prompts.current ?? {};
    if (!prompt || !dialog || 'options' in answer) return undefined;
    if ('text' in answer) return prompt.question.takesText ? dialog.keysForText?.(answer.text) : undefined;
    // The request may be forged and a key acts on the dialog, so a key allows only what the screen shows exactly.
    const shownExactly = dialog.question.exact && dialog.question.subject === prompt.question.subject;
    if (answer.choice === 'allow' && prompt.request?.reply && !shownExactly) return undefined;
    return prompt.question.choices.includes(answer.choice) ? dialog.keys[answer.choice] : undefined;
  }

  /** Resolves once the listener is up to date with the screen, and no prompt is about to open or close. */
  async refresh(): Promise<void> {
    if (this.options.adapter.lineOriented || this.unreadSince === undefined) this.read();
    if (this.isSettled()) return;
    const cancel = this.options.clock.after(REFRESH_MS_MAX, () => {
      this.read();
      this.prompts.settleNow(this.options.clock.now());
      this.wake();
    });
    await new Promise<void>((resolve) => this.waiting.push(resolve));
    cancel();
  }

  /** As `refresh`, before a person's keys. Those that go on with a line need no new reading if nothing has changed. */
  refreshForKeys(): Promise<void> {
    return this.waitsAtTypedLine && !this.open && this.isSettled() ? Promise.resolve() : this.refresh();
  }

  /** Call when the process has ended. Closes its prompt and releases its requests. */
  end(): void {
    this.ended = true;
    this.timer?.cancel();
    this.prompts.close();
    this.prompts.requests.releaseAll();
    this.wake();
  }

  /** From when the screen counts as still. */
  private get stillAt(): number {
    return Math.max(this.changedAt + STILL_MS, this.attended.at + ATTENDED_MS);
  }

  private isSettled(): boolean {
    return this.ended || (!this.needsAnotherRead && this.unreadSince === undefined);
  }

  private wake(): void {
    for (const resolve of this.waiting.splice(0)) resolve();
  }

  private changed(): void {
    this.changes++;
    this.changedAt = this.options.clock.now();
    this.unreadSince ??= this.changedAt;
    this.readAt(this.changedAt + QUIET_MS);
  }

  /** Schedules a reading. A timer that is due sooner is kept, so that a flood does not set one for every write. */
  private readAt(at: number): void {
    if (this.ended || (this.timer && this.timer.at <= at)) return;
    this.timer?.cancel();
    const { clock } = this.options;
    this.timer = { at, cancel: clock.after(Math.max(at - clock.now(), 0), () => this.onTimer()) };
  }

  private onTimer(): void {
    this.timer = undefined;
    const { changes } = this;
    if (this.options.catchUp?.() === false) this.changed();
    if (this.changes !== changes && this.unreadSince === undefined) return;
    const now = this.options.clock.now();
    if (this.unreadSince !== undefined) {
      const frameEnd = this.options.screen.midFrame
        ? this.unreadSince + FRAME_MS_MAX
        : Math.min(this.changedAt + QUIET_MS, this.unreadSince + BUSY_MS);
      if (now < frameEnd) {
        this.readAt(frameEnd);
        return;
      }
    }
    this.eagerReads = 0;
    this.read();
  }

  private read(view = this.view()): void {
    if (this.ended || this.reading) return;
    // This reading schedules any later one that it needs.
    this.timer?.cancel();
    this.timer = undefined;
    const { result, old } = this.whileReading(() => this.readSafely(view));
    const { dialog, activity }: ScreenReading = old ? { activity: 'unknown' } : result;
    const now = this.options.clock.now();
    this.unreadSince = old ? now : undefined;
    this.waitsAtTypedLine = view.waitsAtTypedLine;
    if (dialog?.keysForText && !dialog.typedAt) this.steadiness.asked(now);
    const settlesAt = this.prompts.update(dialog, now, old || view.isTakingKeys);
    this.needsAnotherRead = settlesAt !== undefined;
    if (old) this.readAt(now + QUIET_MS);
    if (settlesAt !== undefined) this.readAt(settlesAt);
    this.reportActivity(this.open ? 'unknown' : activity, now);
    // The kernel's state can change with no output, so it is polled, more slowly the longer the screen stands still.
    if ((view.usedState && activity !== 'idle') || (!this.open && !this.prompts.requests.isEmpty)) {
      const leastMs = this.prompts.current?.touched === false ? OPEN_POLL_MS_MIN : QUIET_MS;
      const stillMs = now - this.changedAt;
      const unseenMs = this.open ? Infinity : Math.max(STILL_MS, stillMs / UNSEEN_SLOWDOWN);
      const waitMs = Math.min(Math.max(stillMs / 2, leastMs), unseenMs, POLL_MS_MAX);
      const at = now + waitMs;
      this.readAt(waitMs > 2 * POLL_BEAT_MS ? at - (at % POLL_BEAT_MS) : at);
    }
    if (!this.open && activity === 'unknown' && now < this.stillAt) this.readAt(this.stillAt);
    if (this.isSettled()) this.wake();
  }

  /** A program that is blocked reading has printed all it will, so there is no pause to wait for. */
  private readIfBlocked(): void {
    const { adapter, screen, clock } = this.options;
    if (!adapter.lineOriented || screen.cursor.col === 0 || this.ended || this.reading) return;
    if (this.unreadSince === undefined || this.eagerReads++ >= EAGER_READS_MAX) return;
    const view = this.view();
    const { result: reading, old } = this.whileReading(() => view.state.reading);
    if (reading === 'yes' && !old) this.read(view);
    // The program may be just about to start reading.
    else if (reading !== 'listening' || old) clock.after(1, () => this.readIfBlocked());
  }

  /** Asking the kernel can bring in more output. The result is then marked `old`, and must not be relied on. */
  private whileReading<Result>(read: () => Result): { result: Result; old: boolean } {
    const { changes } = this;
    this.reading = true;
    try {
      return { result: read(), old: this.changes !== changes };
    } finally {
      this.reading = false;
    }
  }

  /** If the adapter throws, a prompt may be hidden, so one without keys is raised for a person to look at. */
  private readSafely(view: View): ScreenReading {
    const { adapter } = this.options;
    try {
      const reading = adapter.read(view);
      const dialog = this.patterns.apply(view, reading, adapter.lineOriented);
      return { ...reading, dialog: (reading.activity === 'unknown' && this.silentWait(view, dialog)) || dialog };
    } catch {
      const unread = question('other', 'Belay could not read this screen. Check the terminal for a prompt.');
      return {
        dialog: { rule: 'adapter failed', question: unread, identity: '', keys: {}, steadyMs: 500 },
        activity: 'unknown',
      };
    }
  }

  private silentWait(view: View, read: ScreenDialog | undefined): ScreenDialog | undefined {
    const now = this.options.clock.now();
    // A question that was typed at opens no prompt, so it counts only while it has one.
    const isAsked = read && (!read.typedAt || (this.open && !this.open.question.silent));
    if (isAsked || now < this.stillAt) return undefined;
    const isScreenKnown = !this.options.adapter.lineOriented;
    return silentWait(view, { forMs: now - this.changedAt, identity: String(this.changes), isScreenKnown });
  }

  private reportActivity(seen: Activity, now: number): void {
    if (seen !== this.activity.seen) this.activity = { ...this.activity, seen, since: now };
    if (seen === this.activity.reported) return;
    // Idleness is reported only once it has lasted, since an agent looks idle for a frame between two steps.
    if (seen === 'idle' && now < this.activity.since + ACTIVITY_STEADY_MS) {
      this.readAt(this.activity.since + ACTIVITY_STEADY_MS);
      return;
    }
    this.activity.reported = seen;
    this.listener.activity(seen);
  }
}
