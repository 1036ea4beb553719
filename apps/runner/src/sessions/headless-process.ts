import type { Launch } from '#agents';
import { systemClock } from '#platform/system';
import { type LaunchSpec, type Stream, STREAMS, type TerminalSize } from '#domain/launch';
import { findProgram } from '#platform/find-program';
import { type AmountWritten, Screen } from '#terminal';
import type { AgentProcess, ProcessListener, ProcessPipes } from '../ports/agent-process.js';
import type { Source } from '../keeper/kept-output.js';
import type { Kept } from '../pty/kept-terminal.js';
import { KeptScreen } from './kept-screen.js';
import { NamedPipes } from '../pty/named-pipes.js';
import { Pty } from '../pty/pty.js';
import { Holds } from './holds.js';
import { ScreenFeed } from './screen-feed.js';
import { WholeLines } from './whole-lines.js';

/**
 * An agent that runs one job with pipes for its standard streams. A PTY is still its controlling terminal, so it is
 * stopped, and hung up on, like any other. Its output is drawn on a screen for viewers, and no dialog is looked for.
 */
export class HeadlessProcess implements AgentProcess {
  readonly pid: number;
  readonly warnings: readonly string[];
  readonly reportsTurns = false;
  readonly coverage: AgentProcess['coverage'];
  readonly gate: AgentProcess['gate'];
  readonly pipes: ProcessPipes;
  private readonly screen: Screen;
  private readonly feed: ScreenFeed;
  private readonly keptScreen: KeptScreen | undefined;
  private readonly pty: Pty;
  private readonly named: NamedPipes;
  private readonly lines = {
    stdout: new WholeLines((bytes, count) => this.takeLines('stdout', bytes, count)),
    stderr: new WholeLines((bytes, count) => this.takeLines('stderr', bytes, count)),
  };
  private readonly holds = { stdout: this.holdsOn('stdout'), stderr: this.holdsOn('stderr') };
  private isStopping = false;
  private disposed = false;

  constructor(
    { cwd, size, pipes }: LaunchSpec,
    private readonly launch: Launch,
    privateDir: string,
    private readonly listener: ProcessListener,
    private readonly kept?: Kept,
  ) {
    const { argv, env, input } = launch;
    ({ warnings: this.warnings, coverage: this.coverage, gate: this.gate } = launch);
    if (!kept?.isResumed) findProgram(argv[0] ?? '', cwd, env);
    const hasStdin = input !== undefined || pipes?.stdin === true;
    this.named = new NamedPipes(
      privateDir,
      hasStdin,
      (stream, bytes) => this.piped(`${stream}Pipe`, stream, bytes),
      kept,
    );
    try {
      this.pty = new Pty(
        { argv: this.named.around(argv), env, cwd, size },
        {
          // What is written to `/dev/tty`, such as a request for a password, must reach the caller too.
          data: (bytes) => this.piped('terminal', 'stderr', bytes),
          failed: (code) => listener.terminalFailed(code),
          exit: (exit) => {
            this.end();
            this.feed.afterwards(() => {
              if (!this.disposed) listener.exited(exit);
            });
          },
        },
        kept,
      );
    } catch (error) {
      this.named.close();
      throw error;
    }
    this.pid = this.pty.pid;
    this.screen = new Screen(size);
    this.keptScreen = kept?.output && new KeptScreen(kept.output, this.screen, listener);
    this.feed = new ScreenFeed(this.screen, {
      drawn: (bytes, forViewers) => this.show(bytes, forViewers),
      behind: (isBehind) => {
        for (const stream of STREAMS) this.holds[stream].set('screen', isBehind);
        if (isBehind) this.pty.pause(true);
        else this.pty.resume();
      },
    });
    const { stdin, outputs } = this.named;
    if (input !== undefined && !stdin?.resumed) void stdin?.write(Buffer.from(input), true);
    if (!kept?.isResumed) for (const stream of STREAMS) outputs[stream].goOn();
    this.pipes = { stdin, hold: (stream, held) => this.holds[stream].set('caller', held) };
  }

  earlierOutput() {
    return this.keptScreen?.earlier;
  }

  goOn(): void {
    const output = this.kept?.output;
    if (output) this.feed.add(output.unhandled('lines'));
    for (const stream of STREAMS) {
      if (output) this.lines[stream].add(output.unhandled(stream));
      this.named.outputs[stream].goOn();
    }
    this.launch.goOn();
    this.pty.goOn();
  }

  refresh(): Promise<void> {
    return Promise.resolve();
  }

  stepsForAnswer(): undefined {
    return undefined;
  }

  stepsForLine(): undefined {
    return undefined;
  }

  /** Keys go to the controlling terminal, where Ctrl-C interrupts, and never to stdin. */
  type(keys: string, deadlineMs: number): Promise<AmountWritten> {
    return this.pty.write(keys, deadlineMs);
  }

  resize(size: TerminalSize, resized?: () => void): void {
    this.feed.resize(() => {
      if (this.disposed) return;
      this.screen.resize(size);
      this.keptScreen?.resized();
      this.pty.resize(size);
      resized?.();
    });
  }

  holdOutput(held: boolean): void {
    for (const stream of STREAMS) this.holds[stream].set('session', held);
  }

  screenText(): string {
    return this.screen.text();
  }

  screenDrawing(): string {
    return this.screen.drawing();
  }

  stop(): Promise<boolean> {
    this.isStopping = true;
    this.holdOutput(false);
    return this.pty.stop().finally(() => this.feed.finish(systemClock));
  }

  dispose(): void {
    this.disposed = true;
    this.end();
    this.keptScreen?.close();
    this.screen.dispose();
  }

  private piped(source: Source, stream: Stream, bytes: Buffer): void {
    if (this.disposed) return;
    this.kept?.output?.pass(source, bytes.length, stream, bytes);
    this.listener.piped(stream, bytes);
    this.lines[stream].add(bytes);
  }

  private takeLines(stream: Stream, bytes: Buffer, count: number): void {
    this.kept?.output?.pass(stream, count, 'lines', bytes);
    this.feed.add(bytes);
  }

  private show(bytes: Uint8Array, forViewers: Uint8Array): void {
    if (this.disposed) return;
    this.keptScreen?.drawn('lines', bytes.length, forViewers);
    if (forViewers.length === 0) return;
    this.listener.terminal?.printed(forViewers);
    this.listener.output(forViewers);
  }

  private holdsOn(stream: Stream): Holds<'caller' | 'session' | 'screen'> {
    // An agent that is blocked printing could not exit, so during a stop it waits only for the screen.
    return new Holds((held) => this.named.outputs[stream].hold(this.isStopping ? this.feed.isBehind : held));
  }

  private end(): void {
    this.named.close();
    for (const stream of STREAMS) this.lines[stream].flush();
    this.launch.close();
  }
}
