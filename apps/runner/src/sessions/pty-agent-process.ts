import { sleep, type Clock } from '#domain/clock';
import type { LaunchSpec, TerminalSize } from '#domain/launch';
import type { Answer } from '#domain/question';
import { withDeadline } from '#platform/retry';
import { Detector, Screen } from '#terminal';
import type { AmountWritten, Keystroke, TerminalState } from '#terminal';
import type { AgentProcess, ProcessListener, WriteStep } from '../ports/agent-process.js';
import { endsWithTurn, type Launch } from '#agents';
import { Pty } from '../pty/pty.js';

/** A reply to a terminal query, such as for the cursor's position, is dropped if it cannot be written in this time. */
const REPLY_DEADLINE_MS = 2_000;
/** How long a program gets to act on a bare key before it is taken to want an Enter as well. */
const BARE_KEY_MS = 200;
const DRAWN_POLL_MS = 20;
/** Esc and Ctrl-C, also in kitty's encoding. They interrupt a turn, for which most agents make no callback. */
const INTERRUPT = /^(?:\x1b|\x03|\x1b\[(?:27|99;5)u)+$/;

/**
 * A PTY, the screen that it draws and the detector that watches it. Each read is parsed before the next is made, so
 * a program that prints faster than we parse is held back by its terminal.
 */
export class PtyAgentProcess implements AgentProcess {
  readonly pid: number;
  readonly warnings: readonly string[];
  readonly reportsTurns: boolean;
  readonly coverage: AgentProcess['coverage'];
  readonly gate: AgentProcess['gate'];
  readonly detector: Detector;
  private readonly screen: Screen;
  private readonly pty: Pty;
  private disposed = false;

  constructor(
    private readonly spec: LaunchSpec,
    private readonly launch: Launch,
    private readonly clock: Clock,
    private readonly listener: ProcessListener,
  ) {
    this.warnings = launch.warnings;
    this.reportsTurns = launch.reportsTurns ?? false;
    this.coverage = launch.coverage;
    this.gate = launch.gate;
    this.screen = new Screen(spec.size, (reply) => void this.pty.write(reply, REPLY_DEADLINE_MS));
    this.detector = new Detector(
      {
        adapter: launch.adapter,
        screen: this.screen,
        clock,
        patterns: spec.patterns,
        probe: () => this.probe(),
        catchUp: () => this.pty.catchUp(),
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
        data: (bytes) => this.output(bytes),
        exit: (exit) => {
          this.end();
          if (!this.disposed) listener.exited(exit);
        },
      },
    );
    this.pid = this.pty.pid;
  }

  refresh(): Promise<void> {
    this.pty.drain();
    return this.detector.refresh();
  }

  stepsForAnswer(answer: Answer, message?: string): readonly WriteStep[] | undefined {
    const { detector, launch } = this;
    const choice = 'choice' in answer ? answer.choice : undefined;
    const reply = choice && detector.replyFor(choice, message);
    if (reply) return [{ afterMs: 0, send: reply, explains: true }];
    const endsTurn = choice === 'deny' && launch.denialEndsTurn.some((kind) => kind === detector.open?.question.kind);
    return detector.keysFor(answer)?.map((keystroke) => ({ ...this.stepFor(keystroke), endsTurn }));
  }

  stepsForLine(text: string): readonly WriteStep[] {
    return this.launch.adapter.keysForLine(text, this.detector.view()).map((keystroke) => this.stepFor(keystroke));
  }

  type(keys: string, deadlineMs: number): Promise<AmountWritten> {
    if (this.disposed) return Promise.resolve('none');
    if (endsWithTurn(this.spec) && INTERRUPT.test(keys)) this.listener.turnUnfinished();
    // Only keys that leave a line unfinished need the terminal's mode, and an answer should not wait for it.
    this.detector.typed(keys, !keys.endsWith('\r') && this.pty.state().canonical);
    return this.pty.write(keys, deadlineMs);
  }

  resize(size: TerminalSize): void {
    const { cols, rows } = this.screen.size;
    if (this.disposed || (size.cols === cols && size.rows === rows)) return;
    // What was printed for the old size is drawn at the old size.
    this.pty.drain();
    this.detector.resize(size);
    this.pty.resize(size);
  }

  holdOutput(held: boolean): void {
    if (held) this.pty.pause();
    else this.pty.resume();
  }

  screenText(): string {
    return this.screen.text();
  }

  screenDrawing(): string {
    return this.screen.drawing();
  }

  stop(): Promise<boolean> {
    return this.pty.stop();
  }

  dispose(): void {
    this.disposed = true;
    this.end();
    this.screen.dispose();
  }

  private output(bytes: Uint8Array): void {
    if (this.disposed) return;
    const forViewers = this.screen.write(bytes);
    if (forViewers.length > 0) this.listener.output(forViewers);
    this.detector.output();
  }

  /** The state is read before the output: a program that waits has printed all of its question. */
  private probe(): TerminalState {
    const state = this.pty.state();
    if (state.reading !== 'no') this.pty.drain();
    return state;
  }

  private end(): void {
    this.detector.end();
    this.launch.close();
  }

  private stepFor({ keys, afterMs = 0, ready, enterIfStillAsked, isDrawn }: Keystroke): WriteStep {
    return {
      afterMs,
      ready: ready && (() => ready(this.detector.view())),
      send: (deadlineMs) => {
        if (enterIfStillAsked) return this.typeBareKey(keys, deadlineMs);
        return isDrawn ? this.typeUntilDrawn(keys, deadlineMs) : this.type(keys, deadlineMs);
      },
    };
  }

  /** Writes the keys and waits for the screen to change. They are written either way, so a timeout is not a failure. */
  private async typeUntilDrawn(keys: string, deadlineMs: number): Promise<AmountWritten> {
    const { clock, screen } = this;
    const lastPollAt = clock.now() + deadlineMs - DRAWN_POLL_MS;
    const before = screen.text();
    const written = await this.type(keys, deadlineMs);
    while (written === 'all' && !this.disposed && screen.text() === before && clock.now() < lastPollAt)
      await sleep(clock, DRAWN_POLL_MS);
    return written;
  }

  /** Adds Enter only if the same prompt is still open. After a key that answered, it would answer the next question. */
  private async typeBareKey(key: string, deadlineMs: number): Promise<AmountWritten> {
    const { clock, detector } = this;
    const prompt = detector.open;
    const endsAt = clock.now() + deadlineMs;
    const written = await this.type(key, deadlineMs);
    if (written !== 'all') return written;
    await sleep(clock, Math.min(BARE_KEY_MS, deadlineMs / 2));
    const isScreenCurrent = await withDeadline(this.refresh(), Math.max(endsAt - clock.now(), 0), clock).then(
      () => true,
      () => false,
    );
    if (detector.open !== prompt) return 'all';
    return isScreenCurrent && (await this.type('\r', endsAt - clock.now())) === 'all' ? 'all' : 'some';
  }
}
