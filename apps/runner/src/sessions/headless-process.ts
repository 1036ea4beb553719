import type { Launch } from '#agents';
import { systemClock } from '#platform/system';
import { type LaunchSpec, type Stream, STREAMS, type TerminalSize } from '#domain/launch';
import { findProgram } from '#platform/find-program';
import { type AmountWritten, Screen } from '#terminal';
import type { AgentProcess, ProcessListener, ProcessPipes } from '../ports/agent-process.js';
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
  private readonly pty: Pty;
  private readonly named: NamedPipes;
  private readonly lines = {
    stdout: new WholeLines((bytes) => this.feed.add(bytes)),
    stderr: new WholeLines((bytes) => this.feed.add(bytes)),
  };
  private readonly holds = { stdout: this.holdsOn('stdout'), stderr: this.holdsOn('stderr') };
  private isStopping = false;
  private disposed = false;

  constructor(
    { cwd, size, pipes }: LaunchSpec,
    private readonly launch: Launch,
    privateDir: string,
    private readonly listener: ProcessListener,
  ) {
    const { argv, env, input } = launch;
    ({ warnings: this.warnings, coverage: this.coverage, gate: this.gate } = launch);
    findProgram(argv[0] ?? '', cwd, env);
    const hasStdin = input !== undefined || pipes?.stdin === true;
    this.named = new NamedPipes(privateDir, hasStdin, (stream, bytes) => this.piped(stream, bytes));
    try {
      this.pty = new Pty(
        { argv: this.named.around(argv), env, cwd, size },
        {
          // What is written to `/dev/tty`, such as a request for a password, must reach the caller too.
          data: (bytes) => this.piped('stderr', bytes),
          failed: (code) => listener.terminalFailed(code),
          exit: (exit) => {
            this.end();
            this.feed.afterwards(() => {
              if (!this.disposed) listener.exited(exit);
            });
          },
        },
      );
    } catch (error) {
      this.named.close();
      throw error;
    }
    this.pid = this.pty.pid;
    this.screen = new Screen(size);
    this.feed = new ScreenFeed(this.screen, {
      drawn: (_, forViewers) => this.show(forViewers),
      behind: (isBehind) => {
        for (const stream of STREAMS) this.holds[stream].set('screen', isBehind);
        if (isBehind) this.pty.pause(true);
        else this.pty.resume();
      },
    });
    const { stdin } = this.named;
    if (input !== undefined) void stdin?.write(Buffer.from(input), true);
    this.pipes = { stdin, hold: (stream, held) => this.holds[stream].set('caller', held) };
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
    this.screen.dispose();
  }

  private piped(stream: Stream, bytes: Buffer): void {
    if (this.disposed) return;
    this.listener.piped(stream, bytes);
    this.lines[stream].add(bytes);
  }

  private show(forViewers: Uint8Array): void {
    if (!this.disposed && forViewers.length > 0) this.listener.output(forViewers);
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
