import { closeSync, constants, fstatSync, openSync } from 'node:fs';
import type { OnReadOpts, SocketConstructorOpts } from 'node:net';
import { ReadStream } from 'node:tty';
import type { Exit, TerminalSize } from '#domain/launch';
import { ignoringErrors } from '#platform/errors';
import type { ProgramWait, TerminalState } from '#terminal/screen/terminal-state';
import type { AmountWritten } from '#terminal';
import { OutputBatcher, READ_BYTES_MAX } from './output-batcher.js';
import { foregroundReading, type Reading } from './foreground.js';
import { fork, setSize, type PtyOptions } from './fork.js';
import type { Intake } from '../keeper/kept-output.js';
import { childOf, type Kept, keptTerminal, watchExit } from './kept-terminal.js';
import { InputQueue } from './input-queue.js';
import {
  discardInput,
  foregroundGroup,
  isBeingRead,
  isReadable,
  readAvailable,
  terminalMode,
  type TerminalMode,
} from './libc.js';
import { HAS_PROC, ProcReader, statusOf } from './proc.js';
import { terminateTree, ProcessGroupTree, ProcfsTree, type ProcessTree } from './process-tree.js';
import { programWait } from './program-wait.js';
import type { Device } from './terminal-device.js';

export interface PtyListener {
  data(bytes: Buffer): void;
  /** The terminal could not be read, and is closed. The program may live on. `code` names the error. */
  failed(code: string): void;
  /** Comes once, after the last data. */
  exit(exit: Exit): void;
}

/** More than the kernel holds for a terminal, so only a process that keeps printing can reach it. */
const DRAIN_BYTES_MAX = 256 * 1024;
/** How long the report of an exit may trail the process's end. */
const REAP_WAIT_MS = 2_000;

/** Every read is copied out at once, so all terminals share this. */
const scratch = Buffer.allocUnsafe(READ_BYTES_MAX);

/** A program on a pseudo-terminal of its own. */
export class Pty {
  readonly pid: number;
  private readonly master: number;
  private readonly device: Device | undefined;
  /**
   * The agent's side of the terminal, kept open so that it never hangs up by itself. A hang-up makes libuv drop unread
   * output, and would end a program that has merely redirected its streams.
   */
  private readonly slave: number | undefined;
  private readonly output: ReadStream;
  private readonly input: InputQueue;
  private readonly tree: ProcessTree;
  private readonly batcher = new OutputBatcher((bytes) => this.listener.data(bytes));
  private readonly proc = new ProcReader();
  private readonly intake: Intake | undefined;
  private exit: Exit | undefined;
  private isReading = false;
  private reported = false;
  private stopping: Promise<boolean> | undefined;
  private onReaped: (() => void) | undefined;

  /**
   * Throws an error that names the cause and the fix when the program cannot be started. One that an earlier runner
   * started is left alone until `goOn`.
   */
  constructor(
    options: PtyOptions,
    private readonly listener: PtyListener,
    private readonly kept?: Kept,
  ) {
    const { pid, master, slavePath } = kept ? keptTerminal(options, kept) : fork(options, (exit) => this.reaped(exit));
    this.intake = kept?.output?.intake('terminal');
    this.pid = pid;
    this.master = master;
    this.slave = ignoringErrors(() =>
      openSync(slavePath, constants.O_RDONLY | constants.O_NOCTTY | constants.O_NONBLOCK),
    );
    const stats = this.slave === undefined ? undefined : fstatSync(this.slave);
    this.device = stats && { dev: stats.dev, rdev: stats.rdev };
    this.input = new InputQueue(master, kept?.isResumed);
    // If it ended while no runner was there, a process with its pid is a stranger.
    const isReused = kept?.isResumed && childOf(kept)?.status !== undefined && statusOf(pid) !== undefined;
    if (isReused) this.tree = new ProcfsTree(undefined, -1);
    else this.tree = HAS_PROC ? new ProcfsTree(statusOf(pid), pid) : new ProcessGroupTree(pid);
    this.output = this.readOutput();
    if (!kept?.isResumed) this.goOn();
  }

  /** Hands the listener what an earlier runner had read and not handled, and then all that follows. */
  goOn(): void {
    const left = this.intake?.left();
    this.isReading = true;
    if (left?.length) this.listener.data(left);
    // Unlike `resume`, this leaves nothing for the next tick, which would undo a pause that came first.
    if (!this.output.isPaused()) this.output.read(0);
    if (this.kept) watchExit(this.kept, (exit) => (exit ? this.reaped(exit) : this.endUnwatched()));
  }

  /** Never rejects, and writes nothing after the deadline. A line too long for the terminal is refused whole. */
  write(bytes: Uint8Array | string, deadlineMs: number): Promise<AmountWritten> {
    return this.output.destroyed ? Promise.resolve('none') : this.input.write(bytes, deadlineMs);
  }

  /** Hands the listener the output that is readable now, even while paused. */
  drain(): void {
    for (let total = 0; total < DRAIN_BYTES_MAX && this.isReading && !this.output.destroyed;) {
      const count = readAvailable(this.master, this.intake?.inbox ?? scratch);
      if (count === 0) break;
      total += count;
      this.deliver(count);
    }
    this.batcher.flush();
  }

  /** Drains, unless the output is paused. False during a flood, whose output comes with the next batch. */
  catchUp(): boolean {
    if (this.batcher.isGathering) return false;
    if (!this.output.isPaused()) this.drain();
    return true;
  }

  /** Only a pause that will end by itself has effect during a stop, since an agent that is blocked printing could not exit. */
  pause(endsByItself = false): void {
    if (this.stopping === undefined || endsByItself) this.output.pause();
    else this.resume();
  }

  resume(): void {
    this.output.resume();
  }

  resize(size: TerminalSize): void {
    if (!this.output.destroyed) setSize(this.master, size);
  }

  /** As of this instant: a program that has printed its question may not have begun to read yet. */
  state(): TerminalState {
    const mode = this.output.destroyed ? undefined : terminalMode(this.master);
    if (mode === undefined) return { echo: false, canonical: false, reading: this.exit ? 'no' : 'unknown' };
    return { echo: mode.echo, canonical: mode.canonical, ...this.reading(), wait: this.wait };
  }

  get hasEnded(): boolean {
    return this.exit !== undefined;
  }

  /** Undefined unless the program's own process group is in the foreground, and not a job of a shell in it. */
  get ownMode(): TerminalMode | undefined {
    const isOwn = !this.exit && !this.output.destroyed && foregroundGroup(this.master) === this.pid;
    return isOwn ? terminalMode(this.master) : undefined;
  }

  get isCanonical(): boolean {
    return !this.output.destroyed && terminalMode(this.master)?.canonical === true;
  }

  /** The key that hands an unfinished line to its reader, with no newline. */
  get pushKey(): string | undefined {
    return this.output.destroyed ? undefined : terminalMode(this.master)?.endOfFile;
  }

  /** Whether input is queued that a read would get at once. */
  get hasUnreadInput(): boolean {
    return this.openSlave !== undefined && isReadable(this.openSlave);
  }

  get hasOpenLine(): boolean {
    return this.input.hasOpenLine;
  }

  /** Takes back the input that is ready to be read, and returns how many bytes that was. */
  takeBackInput(): number {
    return this.openSlave === undefined ? 0 : readAvailable(this.openSlave, scratch);
  }

  /** Drops the start of a line that was never entered, which would go in front of the next one. */
  discardOpenLine(): void {
    if (this.openSlave === undefined || !this.hasOpenLine || this.hasUnreadInput) return;
    discardInput(this.openSlave);
    this.input.discarded();
  }

  /** Ends the agent and all that it started. True once its exit was reported and nothing but zombies is left. */
  stop(): Promise<boolean> {
    this.stopping ??= this.end().then((confirmed) => {
      // A later call may yet succeed.
      if (!confirmed) this.stopping = undefined;
      this.reportExit();
      return confirmed;
    });
    return this.stopping;
  }

  private async end(): Promise<boolean> {
    this.resume();
    if (!(await terminateTree(this.tree))) return false;
    if (this.exit === undefined) {
      await new Promise<void>((resolve) => {
        this.onReaped = resolve;
        setTimeout(resolve, REAP_WAIT_MS).unref();
      });
    }
    return this.exit !== undefined;
  }

  private get openSlave(): number | undefined {
    return this.reported ? undefined : this.slave;
  }

  private reading(): Reading {
    if (this.exit) return { reading: 'no' };
    const group = foregroundGroup(this.master);
    if (group === undefined || this.device === undefined) return { reading: 'unknown' };
    const found = foregroundReading(this.pid, group, this.device, this.proc);
    // The search goes from parent to child, so it misses a reader whose parent has exited.
    const isMissed = found.reading === 'no' && this.slave !== undefined && isBeingRead(this.slave);
    return isMissed ? { reading: 'unknown' } : found;
  }

  private readonly wait = (): ProgramWait | undefined => {
    const group = this.exit || !HAS_PROC ? undefined : foregroundGroup(this.master);
    return group === undefined ? undefined : programWait(this.pid, group);
  };

  /** With `onread` the stream buffers nothing, so `drain` can read past it without changing the order. */
  private readOutput(): ReadStream {
    const callback = (count: number) => {
      this.deliver(count);
      return true;
    };
    const buffer = this.intake?.inbox ?? scratch;
    const options: SocketConstructorOpts & { onread: OnReadOpts } = { onread: { buffer, callback } };
    const output = new ReadStream(this.master, options);
    // The stream closes the descriptor when reading ends, as it does where a hang-up revokes the terminal.
    const hungUp = () => this.input.close();
    output.on('end', hungUp).on('error', (error: NodeJS.ErrnoException) => {
      hungUp();
      // EIO is how a terminal reports a hang-up.
      if (error.code !== 'EIO' && !this.exit) this.listener.failed(error.code ?? 'unknown');
    });
    return output;
  }

  private deliver(count: number): void {
    this.intake?.took(count, scratch);
    this.batcher.add(scratch.subarray(0, count));
  }

  /** Without its parent the process's exit would go unseen, and it could not outlive this runner as was promised. */
  private endUnwatched(): void {
    this.listener.failed('keeper_lost');
    this.input.close();
    void terminateTree(this.tree).then(() => this.reaped({ exitCode: null, signal: null }));
  }

  private reaped(exit: Exit): void {
    this.exit = exit;
    this.input.close();
    this.proc.close();
    this.tree.leaderReaped();
    this.onReaped?.();
    if (this.stopping === undefined) this.reportExit();
  }

  private reportExit(): void {
    if (this.exit === undefined || this.reported) return;
    this.reported = true;
    this.drain();
    this.output.destroy();
    if (this.slave !== undefined) closeSync(this.slave);
    this.listener.exit(this.exit);
  }
}
