import type { StdinOrder, StdinTaken } from '#contracts/messages/runner';
import type { Clock } from '#domain/clock';
import { DEFAULT_SIZE, type Exit, type Stream } from '#domain/launch';
import type { Notes } from '#platform/notes';
import { withDeadline } from '#platform/retry';
import type { ProcessPipes } from '../ports/agent-process.js';
import { OutputBuffer } from './output-buffer.js';

/** More than the sockets on the way can hold, so that a caller whose connection broke finds what it missed. */
const KEPT_BYTES = 8 * 1024 * 1024;
const STDIN_WAIT_MS = 2000;

/** An agent's stdin, stdout and stderr as the caller that launched it has them: unredacted, and only in memory. */
export class CallerStreams {
  readonly outputs: Readonly<Record<Stream, OutputBuffer>>;
  /** Whether a process has been given the caller's stdin. No later one is. */
  isStdinSpent: boolean;
  private pipes: ProcessPipes | undefined;
  private stdinOffset: number;
  private writing: Promise<void> | undefined;

  constructor(
    private readonly clock: Clock,
    private readonly notes: Notes,
  ) {
    this.isStdinSpent = notes.get('isStdinSpent') ?? false;
    this.stdinOffset = notes.get('stdinOffset') ?? 0;
    const buffer = (stream: Stream) => {
      const holdOutput = (held: boolean) => this.pipes?.hold(stream, held);
      return new OutputBuffer(clock, { drawing: () => '', size: () => DEFAULT_SIZE, holdOutput }, true, KEPT_BYTES);
    };
    this.outputs = { stdout: buffer('stdout'), stderr: buffer('stderr') };
  }

  get isWatched(): boolean {
    return Object.values(this.outputs).some(({ isWatched }) => isWatched);
  }

  processStarted(pipes: ProcessPipes | undefined): void {
    this.pipes = pipes;
    this.isStdinSpent ||= pipes?.stdin !== undefined;
    this.notes.set('isStdinSpent', this.isStdinSpent);
    this.writing ??= pipes?.stdin?.resumed?.finally(() => (this.writing = undefined));
    for (const output of Object.values(this.outputs)) output.processStarted();
  }

  processEnded(exit: Exit & { readonly process: number }): void {
    for (const output of Object.values(this.outputs)) output.processEnded(exit);
  }

  /** Takes a piece only if it is the next and the one before is through, so the caller may repeat any. */
  async writeStdin({ offset, base64, end }: StdinOrder): Promise<StdinTaken> {
    const stdin = this.pipes?.stdin;
    const isOpen = () => stdin?.isClosed === false;
    if (this.writing) await withDeadline(this.writing, STDIN_WAIT_MS, this.clock).catch(() => undefined);
    if (stdin && isOpen() && !this.writing && offset === this.stdinOffset) {
      const bytes = Buffer.from(base64, 'base64');
      this.notes.set('stdinOffset', (this.stdinOffset += bytes.length));
      this.writing = stdin.write(bytes, end).finally(() => (this.writing = undefined));
      return { offset: this.stdinOffset, closed: end };
    }
    return { offset: this.stdinOffset, closed: this.isStdinSpent && !isOpen() };
  }

  close(): void {
    for (const output of Object.values(this.outputs)) output.close();
  }
}
