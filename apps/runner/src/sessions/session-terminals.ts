import type { Output, OutputRequest, TerminalReader } from '#contracts/messages/runner';
import type { Clock } from '#domain/clock';
import type { Answerer } from '#terminal/direct/queries';
import { OutputFilter } from '#terminal/screen/output-filter';
import type { ProcessTerminal, TerminalListener } from '../ports/agent-process.js';
import { OutputBuffer, type OutputSource, READER_LEASE_MS } from './output-buffer.js';

/** Ends a sequence that the last process left unfinished. */
const CANCEL = '\x18';

type Direct = NonNullable<TerminalReader['direct']>;

/**
 * Those who read a session's terminal. Viewers get only what draws. The terminal that launched the session and the one
 * that holds it get every byte, and one of them answers the program's queries: the holder, if there is one.
 */
export class SessionTerminals implements TerminalListener {
  readonly filtered: OutputBuffer;
  /** The connection that typed last. */
  typist: string | undefined;
  readonly unfiltered: OutputBuffer;
  /** A launcher has no connection until its first read. */
  private readonly direct: Partial<Record<Direct, { readonly connection?: string; readonly seenAt: number }>> = {};
  private process: ProcessTerminal | undefined;
  private suspendedBy: string | undefined;

  constructor(
    private readonly clock: Clock,
    source: OutputSource,
    followedBy: 'terminal' | 'reader' | undefined,
  ) {
    const drawing = () => this.process?.modes.setting(source.drawing()) ?? source.drawing();
    this.filtered = new OutputBuffer(clock, source, followedBy === 'reader');
    this.unfiltered = new OutputBuffer(clock, { ...source, drawing }, followedBy === 'terminal');
    if (followedBy === 'terminal') this.direct.launcher = { seenAt: clock.now() };
  }

  get buffers(): OutputBuffer[] {
    return [this.filtered, this.unfiltered];
  }

  answerer(): Answerer {
    const terminal = this.answering();
    return terminal ? (terminal.connection === undefined ? 'awaited' : 'terminal') : 'emulator';
  }

  printed(bytes: Uint8Array): void {
    this.unfiltered.append(bytes);
  }

  suspended(): void {
    this.suspendedBy = this.typist;
    for (const buffer of this.buffers) buffer.wakeReaders();
  }

  /** The new process begins on a fresh terminal, so those that showed the last one lose its modes. */
  processStarted(process: ProcessTerminal | undefined): void {
    const reset = this.process?.modes.resetting();
    [this.process, this.suspendedBy] = [process, undefined];
    for (const buffer of this.buffers) buffer.processStarted();
    if (reset === undefined) return;
    this.unfiltered.append(Buffer.from(CANCEL + reset));
    this.filtered.append(new OutputFilter().take(Buffer.from(reset)).forViewers);
  }

  async read(request: OutputRequest): Promise<Output> {
    const { reader, from, renewOnly } = request;
    if (reader) this.hear(reader);
    const buffer = reader?.direct ? this.unfiltered : this.filtered;
    if (reader?.leaves || reader?.reports) return buffer.read({ ...request, follower: false, renewOnly: true });
    const isToldNext = () => reader !== undefined && reader.connection === this.suspendedBy && !renewOnly;
    const output = await buffer.read(isToldNext() && buffer.endsAt(from) ? { ...request, renewOnly: true } : request);
    // A drawing holds no queries.
    if (output.redrawn && reader?.direct && this.isAnswering(reader)) this.process?.answerQueries();
    if (!isToldNext() || output.more || !buffer.endsAt(output.offset)) return output;
    this.suspendedBy = undefined;
    return { ...output, suspended: true };
  }

  private hear(reader: TerminalReader): void {
    const { connection, direct, wakes, reports, leaves } = reader;
    const before = this.answering()?.connection;
    if (direct && !leaves) this.direct[direct] = { connection, seenAt: this.clock.now() };
    else if (direct && this.direct[direct]?.connection === connection) this.direct[direct] = undefined;
    if (before !== undefined && before !== this.answering()?.connection) this.process?.answerQueries();
    if (reports && this.isAnswering(reader)) this.process?.reported(reports);
    if (!wakes) return;
    this.suspendedBy = undefined;
    this.process?.wake();
  }

  private isAnswering({ connection }: TerminalReader): boolean {
    return this.answering()?.connection === connection;
  }

  private answering() {
    const { holder, launcher } = this.direct;
    return [holder, launcher].find((terminal) => terminal && this.clock.now() < terminal.seenAt + READER_LEASE_MS);
  }
}
