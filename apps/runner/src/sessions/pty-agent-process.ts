import { sleep, type Cancel, type Clock } from '#domain/clock';
import { HAS_PROC, WITHOUT_PROC } from '#platform/system-support';
import type { LaunchSpec, TerminalSize } from '#domain/launch';
import type { Answer } from '#domain/question';
import type { NotWrittenReason } from '#domain/reasons';
import { plainKeys } from '#domain/run/model/plain-keys';
import { Queries } from '#terminal/direct/queries';
import { splitReports } from '#terminal/direct/reports';
import { TerminalModes } from '#terminal/direct/terminal-modes';
import { OutputFilter } from '#terminal/screen/output-filter';
import { Detector, menuPlan, Screen } from '#terminal';
import type { AmountWritten, Keystroke, TerminalState } from '#terminal';
import { confirmFollowUp } from '../keyboard/confirm-follow-up.js';
import { type MenuTerminal, operateMenu } from '../keyboard/operate-menu.js';
import { type Keyboard, typeAnswer } from '../keyboard/type-answer.js';
import type { AgentProcess, ProcessListener, ProcessTerminal, WriteStep } from '../ports/agent-process.js';
import { endsWithTurn, type Launch } from '#agents';
import type { Kept } from '../pty/kept-terminal.js';
import { Pty } from '../pty/pty.js';
import { ScreenFeed } from './screen-feed.js';
import { Suspension } from '../pty/suspension.js';
import { KeptScreen } from './kept-screen.js';

/** A reply to a terminal query, such as for the cursor's position, is dropped if it cannot be written in this time. */
const REPLY_DEADLINE_MS = 2_000;
/** A program that asked for a reply reads it at once. One that is unread after this long may be read as an answer. */
const REPLY_READ_MS = 100;
/** A line editor ends its question by putting the cursor in a column, where other programs just stop printing. */
const PLACES_CURSOR = /\x1b\[\d+G$/;
const ESCAPE = 0x1b;
const TAIL_BYTES = 8;
const DRAWN_POLL_MS = 20;
/** How long a write waits for a screen that is behind its output. */
const CATCH_UP_MS = 500;
/** Esc and Ctrl-C interrupt a turn, for which most agents make no callback. */
const INTERRUPT = /^[\x1b\x03]+$/;

/**
 * A PTY, the screen that it draws and the detector that watches it. Nothing is read while the screen is behind, so a
 * program that prints faster than we draw is held back by its terminal.
 */
export class PtyAgentProcess implements AgentProcess {
  readonly pid: number;
  readonly warnings: readonly string[];
  readonly reportsTurns: boolean;
  readonly coverage: AgentProcess['coverage'];
  readonly gate: AgentProcess['gate'];
  readonly detector: Detector;
  readonly terminal: ProcessTerminal;
  private readonly modes = new TerminalModes();
  private readonly queries: Queries;
  private readonly suspension: Suspension;
  private readonly screen: Screen;
  private readonly feed: ScreenFeed;
  private readonly keptScreen: KeptScreen | undefined;
  private readonly pty: Pty;
  private isHeld = false;
  private disposed = false;
  private outputTail = '';
  private replies = 0;
  /** A reply to a query lay unread, and no key has come since. */
  private hasStaleReply = false;
  private cancelReplyCheck: Cancel | undefined;

  constructor(
    private readonly spec: LaunchSpec,
    private readonly launch: Launch,
    private readonly clock: Clock,
    private readonly listener: ProcessListener,
    private readonly kept?: Kept,
  ) {
    this.warnings = HAS_PROC ? launch.warnings : [...launch.warnings, WITHOUT_PROC];
    this.reportsTurns = launch.reportsTurns ?? false;
    this.coverage = launch.coverage;
    this.gate = launch.gate;
    const { modes } = this;
    let isRedrawing = true;
    const answerer = () => listener.terminal?.answerer() ?? 'emulator';
    const queries = (this.queries = new Queries(clock, answerer, (reply) => this.reply(reply)));
    this.screen = new Screen(
      spec.size,
      (reply) => queries.fromEmulator(reply),
      (sequence) => {
        if (isRedrawing) return;
        modes.take(sequence);
        queries.printed(sequence);
      },
    );
    this.keptScreen = kept?.output && new KeptScreen(kept.output, this.screen, listener);
    isRedrawing = false;
    // Some of these are in nothing that viewers are shown, and so not in what the screen was redrawn from.
    new OutputFilter((sequence) => modes.take(sequence)).take(Buffer.from(kept?.notes.get<string>('modes') ?? ''));
    this.feed = new ScreenFeed(this.screen, {
      drawn: (bytes, forViewers) => this.output(bytes, forViewers),
      behind: () => this.holdOutput(this.isHeld),
    });
    this.detector = new Detector(
      {
        adapter: launch.adapter,
        screen: this.screen,
        clock,
        patterns: spec.patterns,
        probe: () => this.probe(),
        catchUp: () => this.pty.catchUp() && !this.feed.isBehind,
        channel: launch.channel,
      },
      {
        opened: (prompt) => listener.opened(prompt),
        closed: (prompt) => {
          if (!this.disposed) listener.closed(prompt);
        },
        activity: (activity) => {
          if (activity === 'idle') launch.idle();
          listener.activity(activity);
        },
      },
    );
    this.pty = new Pty(
      { argv: launch.argv, env: launch.env, cwd: spec.cwd, size: spec.size },
      {
        data: (bytes) => this.feed.add(bytes),
        failed: (code) => listener.terminalFailed(code),
        exit: (exit) =>
          this.feed.afterwards(() => {
            this.end();
            if (!this.disposed) listener.exited(exit);
          }),
      },
      kept,
    );
    this.pid = this.pty.pid;
    this.suspension = new Suspension(this.pty, modes, clock, () => listener.terminal?.suspended());
    this.terminal = {
      modes,
      reported: (reports) => this.reported(reports),
      answerQueries: () => queries.terminalLeft(),
      wake: () => this.suspension.wake(true),
    };
    if (!kept?.isResumed) this.detector.start();
  }

  earlierOutput() {
    return this.keptScreen?.earlier;
  }

  goOn(): void {
    this.launch.goOn();
    this.pty.goOn();
    if (!this.pty.hasEnded) this.detector.output();
  }

  refresh(before?: 'keys'): Promise<void> {
    if (!this.feed.isBehind) this.pty.drain();
    if (!this.feed.isBehind) return before ? this.detector.refreshForKeys() : this.detector.refresh();
    return this.feed.caughtUp(this.clock, CATCH_UP_MS).then((hasCaughtUp) => {
      if (hasCaughtUp) this.drawPending();
      return this.detector.refresh();
    });
  }

  stepsForAnswer(answer: Answer, message?: string): readonly WriteStep[] | undefined {
    const { detector, launch } = this;
    const choice = 'choice' in answer ? answer.choice : undefined;
    const reply = choice && detector.replyFor(choice, message);
    if (reply) return [{ afterMs: 0, send: reply, explains: true }];
    const endsTurn = choice === 'deny' && launch.denialEndsTurn.some((kind) => kind === detector.open?.question.kind);
    const keys = detector.keysFor(answer);
    const obstacle = () => this.obstacleTo(keys?.[0]);
    const plan = !keys && detector.menu && menuPlan(answer, detector.open?.question.menu);
    if (plan) return [{ afterMs: 0, obstacle, send: () => operateMenu(plan, this.menuTerminal(), this.clock) }];
    return keys?.map((keystroke, index) => ({
      ...this.stepFor(keystroke, index === 0),
      endsTurn,
      ...(index === 0 && { obstacle }),
    }));
  }

  stepsForLine(text: string): readonly WriteStep[] {
    return this.launch.adapter.keysForLine(text, this.detector.view()).map((keystroke, index) => ({
      ...this.stepFor(keystroke, index === 0),
      obstacle: () => this.obstacleInScreen(),
    }));
  }

  type(keys: string, deadlineMs: number): Promise<AmountWritten> {
    if (!this.disposed) this.detector.pressed(plainKeys(keys));
    this.suspension.pressed(keys);
    return this.write(keys, deadlineMs);
  }

  resize(size: TerminalSize, resized?: () => void): void {
    // What was printed for the old size is drawn at the old size.
    if (!this.feed.isBehind) this.pty.drain();
    this.feed.resize(() => {
      const { cols, rows } = this.screen.size;
      if (this.disposed || (size.cols === cols && size.rows === rows)) return;
      this.detector.resize(size);
      this.keptScreen?.resized();
      this.pty.resize(size);
      resized?.();
    });
  }

  holdOutput(held: boolean): void {
    this.isHeld = held;
    if (held || this.feed.isBehind) this.pty.pause(this.feed.isBehind);
    else this.pty.resume();
  }

  screenText(): string {
    return this.screen.text();
  }

  screenDrawing(): string {
    return this.screen.drawing();
  }

  stop(): Promise<boolean> {
    return this.pty.stop().finally(() => this.feed.finish(this.clock));
  }

  dispose(): void {
    this.disposed = true;
    this.end();
    this.keptScreen?.close();
    this.screen.dispose();
  }

  /** `pushKey` follows the keys, and is no part of what the program reads. */
  private write(keys: string, deadlineMs: number, pushKey = ''): Promise<AmountWritten> {
    if (this.disposed) return Promise.resolve('none');
    const plain = plainKeys(keys);
    if (endsWithTurn(this.spec) && INTERRUPT.test(plain)) this.listener.turnUnfinished();
    this.hasStaleReply = false;
    this.suspension.wake();
    // Only keys that leave a line unfinished need the terminal's mode, and an answer should not wait for it.
    this.detector.typed(plain, !pushKey && !plain.endsWith('\r') && this.pty.isCanonical);
    return this.pty.write(keys + pushKey, deadlineMs);
  }

  private reported(reports: string): void {
    const isAsking = this.detector.isAskingUntouched;
    for (const report of splitReports(reports).reports) {
      if (!this.modes.announces(report)) this.queries.fromTerminal(report);
      // A program that does not tell a key's release from its press would take it for an answer.
      else if (!isAsking || plainKeys(report) !== '') this.reply(report);
    }
  }

  private reply(reply: string): void {
    this.replies++;
    void this.pty.write(reply, REPLY_DEADLINE_MS);
    this.cancelReplyCheck ??= this.clock.after(REPLY_READ_MS, () => {
      this.cancelReplyCheck = undefined;
      this.hasStaleReply ||= this.pty.hasUnreadInput || this.pty.hasOpenLine;
    });
  }

  private output(bytes: Uint8Array, forViewers: Uint8Array): void {
    if (this.disposed) return;
    this.outputTail = String.fromCharCode(...bytes.subarray(-TAIL_BYTES));
    this.keptScreen?.drawn('terminal', bytes.length, forViewers);
    if (bytes.includes(ESCAPE)) this.kept?.notes.set('modes', this.modes.setting());
    this.listener.terminal?.printed(bytes);
    if (forViewers.length > 0) this.listener.output(forViewers);
    this.detector.output();
  }

  /** The state is read before the output: a program that waits has printed all of its question. */
  private probe(): TerminalState {
    const state = this.pty.state();
    if (state.reading !== 'no' && !this.feed.isBehind) this.pty.drain();
    if (this.feed.isBehind) return { ...state, reading: 'no' };
    return this.queries.isReplyDue ? { ...state, reading: 'no' } : state;
  }

  private drawPending(): void {
    this.pty.drain();
    this.feed.hurry();
  }

  /** Output that has yet to be drawn may hold another question. */
  private obstacleInScreen(): NotWrittenReason | undefined {
    return this.feed.isBehind ? 'question_unsteady' : undefined;
  }

  private end(): void {
    this.queries.terminalLeft();
    this.cancelReplyCheck?.();
    this.detector.end();
    this.launch.close();
  }

  private obstacleTo(first: Keystroke | undefined): NotWrittenReason | undefined {
    if (this.pty.hasUnreadInput) return 'unread_input';
    if (this.feed.isBehind) return this.obstacleInScreen();
    if (!first?.typed?.atCursor) return undefined;
    // In line mode the reply can still be dropped, and a line editor skips it. Any other reader has it in its line.
    if (this.hasStaleReply && !this.editsLine && !this.pty.isCanonical) return 'unread_input';
    return this.detector.isSteady ? undefined : 'question_unsteady';
  }

  private get editsLine(): boolean {
    return this.screen.bracketedPaste || PLACES_CURSOR.test(this.outputTail);
  }

  private stepFor({ keys, afterMs = 0, ready, typed, isDrawn, followUp }: Keystroke, isFirst: boolean): WriteStep {
    return {
      afterMs,
      ready: ready && (() => ready(this.detector.view())),
      send: (deadlineMs) => {
        if (isFirst) this.pty.discardOpenLine();
        if (typed) return typeAnswer(typed, this.keyboard(), deadlineMs);
        if (followUp) {
          const finish = (written: AmountWritten) =>
            written === 'all' ? confirmFollowUp(followUp, this.keyboard()) : written;
          return this.write(keys, deadlineMs).then(finish);
        }
        return isDrawn ? this.typeUntilDrawn(keys, deadlineMs) : this.write(keys, deadlineMs);
      },
    };
  }

  private menuTerminal(): MenuTerminal {
    const { detector, pty } = this;
    const prompt = detector.open;
    return {
      read: () =>
        this.refresh().then(() => (detector.open === prompt && !this.feed.isBehind ? detector.menu : undefined)),
      press: (keys, deadlineMs) => {
        detector.movedInMenu();
        return pty.write(keys, deadlineMs);
      },
      confirm: (keys, deadlineMs) => this.write(keys, deadlineMs),
    };
  }

  private keyboard(): Keyboard {
    const { clock, detector, pty, editsLine, replies } = this;
    const prompt = detector.open;
    return {
      clock,
      editsLine,
      view: () => (this.disposed || pty.hasEnded ? undefined : detector.view()),
      isOpen: () => detector.open === prompt,
      isSteady: () => {
        this.drawPending();
        return !this.feed.isBehind && detector.open === prompt && detector.isSteady;
      },
      write: (keys, deadlineMs) => this.write(keys, deadlineMs),
      push: (keys, deadlineMs) => this.write(keys, deadlineMs, pty.pushKey),
      // A program that has sent a query since has gone on, and what is unread is then the reply.
      hasUnreadInput: () => this.replies === replies && pty.hasUnreadInput,
      takeBackInput: () => pty.takeBackInput(),
      hidden: (text) => this.listener.typedUnseen(text),
    };
  }

  /** Writes the keys and waits for the screen to change. They are written either way, so a timeout is not a failure. */
  private async typeUntilDrawn(keys: string, deadlineMs: number): Promise<AmountWritten> {
    const { clock, screen } = this;
    const lastPollAt = clock.now() + deadlineMs - DRAWN_POLL_MS;
    const before = screen.text();
    const written = await this.write(keys, deadlineMs);
    while (written === 'all' && !this.disposed && screen.text() === before && clock.now() < lastPollAt)
      await sleep(clock, DRAWN_POLL_MS);
    return written;
  }
}
