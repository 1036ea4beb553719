import type { Launch } from '#agents';
import { type LaunchSpec, type Stream, STREAMS, type TerminalSize } from '#domain/launch';
import { findProgram } from '#platform/find-program';
import { type AmountWritten, Screen } from '#terminal';
import type { AgentProcess, ProcessListener, ProcessPipes } from '../ports/agent-process.js';
import { NamedPipes } from '../pty/named-pipes.js';
import { Pty } from '../pty/pty.js';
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
  private readonly pty: Pty;
  private readonly named: NamedPipes;
  private readonly lines = {
    stdout: new WholeLines((bytes) => this.show(bytes)),
    stderr: new WholeLines((bytes) => this.show(bytes)),
  };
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
            if (!this.disposed) listener.exited(exit);
          },
        },
      );
    } catch (error) {
      this.named.close();
      throw error;
    }
    this.pid = this.pty.pid;
    this.screen = new Screen(size);
    const { stdin, outputs } = this.named;
    if (input !== undefined) void stdin?.write(Buffer.from(input), true);
    // An agent that is blocked printing could not exit.
    this.pipes = { stdin, hold: (stream, held) => outputs[stream].hold(held && !this.isStopping) };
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

  resize(size: TerminalSize): void {
    if (this.disposed) return;
    this.screen.resize(size);
    this.pty.resize(size);
  }

  holdOutput(held: boolean): void {
    for (const stream of STREAMS) this.pipes.hold(stream, held);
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
    return this.pty.stop();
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

  private show(bytes: Buffer): void {
    if (this.disposed) return;
    const forViewers = this.screen.write(bytes);
    if (forViewers.length === 0) return;
    this.listener.terminal?.printed(forViewers);
    this.listener.output(forViewers);
  }

  private end(): void {
    this.named.close();
    for (const stream of STREAMS) this.lines[stream].flush();
    this.launch.close();
  }
}
