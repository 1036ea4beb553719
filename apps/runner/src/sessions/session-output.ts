import { DIRECT_TERMINAL, type Exit, type LaunchSpec, type Stream, STREAMS, type TerminalSize } from '#domain/launch';
import type { FinishedRecording, Recording } from '#domain/run/model/events';
import type { Notes } from '#platform/notes';
import type { AgentProcess, EarlierOutput, OutputKind } from '../ports/agent-process.js';
import type { Recorder, RecordingProgress, RecordingRequest, RunnerPorts } from '../ports/runner-ports.js';
import { CallerStreams } from './caller-streams.js';
import { Holds } from './holds.js';
import type { OutputBuffer } from './output-buffer.js';
import type { ProcessContext } from './question-reports.js';
import { SessionTerminals } from './session-terminals.js';

type Offsets = Readonly<Record<OutputKind, number>>;

export interface OutputOwner {
  readonly spec: LaunchSpec;
  readonly notes: Notes;
  /** Kept after its exit, so that its screen can still be read. */
  readonly latest: AgentProcess | null;
}

/** Where a session's output goes: to its terminals, its caller's streams and its recording. */
export class SessionOutput {
  readonly terminals: SessionTerminals;
  /** For a caller that reads a headless agent's streams, or the last message of one that runs once. */
  readonly streams: CallerStreams | undefined;
  private readonly holds = new Holds<'follower' | 'recording'>((held) => this.session.latest?.holdOutput(held));
  /** Gives the latest process's recorder, until that has finished. */
  private recorder: (() => Recorder) | undefined;
  /** How much of the latest process's output its recording has on disk. */
  private recordedBytes = Infinity;
  /** Where the latest process's output begins in each buffer. */
  private offsets: Offsets = { shown: 0, printed: 0, stdout: 0, stderr: 0 };

  constructor(
    private readonly session: OutputOwner,
    followed: boolean,
    private readonly ports: Pick<RunnerPorts, 'clock' | 'record'>,
  ) {
    const { spec, notes } = session;
    const source = {
      drawing: () => session.latest?.screenDrawing() ?? '',
      size: () => session.spec.size,
      holdOutput: (held: boolean) => this.holds.set('follower', held),
    };
    const follower = DIRECT_TERMINAL in spec.env ? 'terminal' : 'reader';
    this.terminals = new SessionTerminals(ports.clock, source, followed && !spec.pipes ? follower : undefined);
    this.streams = followed && (spec.pipes ?? spec.once) ? new CallerStreams(ports.clock, notes) : undefined;
  }

  get isWatched(): boolean {
    return this.terminals.buffers.some(({ isWatched }) => isWatched) || this.streams?.isWatched === true;
  }

  /** `notes` are the process's own. */
  processStarted(process: AgentProcess, notes: Notes): void {
    this.holds.clear();
    this.terminals.processStarted(process.terminal);
    this.streams?.processStarted(process.pipes);
    const end = (kind: OutputKind) => this.buffer(kind)?.endOffset ?? 0;
    const ends = () => ({ shown: end('shown'), printed: end('printed'), stdout: end('stdout'), stderr: end('stderr') });
    this.offsets = notes.once('offsets', ends);
  }

  /** Begins the process's recording, or goes on with the one that an earlier runner began. */
  record(runId: string, { agentId, process, spec, secrets, notes, report }: ProcessContext): Recording | null {
    const resumed = notes.get<Recording>('recording');
    if (spec.recordingBytesMax === 0 || notes.get('hasRecordingFailed')) return null;
    const of = { agentId, process };
    const progress = notes.get<RecordingProgress>('recorded') ?? { outputBytes: 0, fileBytes: 0 };
    this.recordedBytes = progress.outputBytes;
    const request: RecordingRequest = {
      runId,
      ...of,
      spec: { ...spec, size: resumed ? this.session.spec.size : spec.size },
      resumed: resumed && { ...resumed, progress },
      redactor: () => secrets.redactor,
      holdOutput: (held) => this.holds.set('recording', held),
      progressed: (now) => {
        this.recordedBytes = now.outputBytes;
        notes.set('recorded', now);
      },
      segmentClosed: (segment) => report({ type: 'SegmentRecorded', ...of, segment }),
      failed: (message) => {
        notes.set('hasRecordingFailed', true);
        report({ type: 'NotRecorded', ...of, message });
      },
    };
    // Going on with a recording costs more than all else in a takeover, so that waits until there is something to add.
    let recorder: Recorder | undefined;
    this.recorder = () => (recorder ??= this.ports.record(request));
    const { name, startedAt } = resumed ?? this.recorder();
    return notes.once('recording', () => ({ name, startedAt }));
  }

  /** Gives each reader what it may lack of an adopted process's output, since the earlier runner had that in memory. */
  resume(earlier: EarlierOutput): void {
    for (const kind of ['shown', 'printed', ...STREAMS] as const)
      this.buffer(kind)?.resume(this.offsets[kind] + earlier[kind].offset, earlier[kind].bytes);
    const unrecorded = earlier.shown.bytes.subarray(Math.max(0, this.recordedBytes - earlier.shown.offset));
    if (unrecorded.length > 0) this.recorder?.().output(unrecorded);
  }

  /** From where in the process's output the next runner would need it, with at least this much of what is shown. */
  neededFrom(lastBytes: number): Pick<Offsets, 'shown' | 'printed'> {
    const { terminals, offsets } = this;
    const { neededFrom, endOffset } = terminals.filtered;
    const shown = Math.min(neededFrom, endOffset - lastBytes) - offsets.shown;
    return {
      shown: Math.min(shown, this.recorder ? this.recordedBytes : Infinity),
      printed: terminals.unfiltered.neededFrom - offsets.printed,
    };
  }

  shown(bytes: Uint8Array): void {
    this.terminals.filtered.append(bytes);
    this.recorder?.().output(bytes);
  }

  piped(stream: Stream, bytes: Uint8Array): void {
    this.streams?.outputs[stream].append(bytes);
  }

  markPrompt(): number | null {
    return this.recorder?.().markPrompt() ?? null;
  }

  resized(size: TerminalSize): void {
    this.recorder?.().resize(size);
  }

  /** Undefined if nothing is being recorded. */
  finishRecording(): Promise<FinishedRecording | undefined> | undefined {
    return this.recorder?.()
      .finish()
      .finally(() => (this.recorder = undefined));
  }

  processEnded(exit: Exit & { readonly process: number }): void {
    for (const buffer of this.terminals.buffers) buffer.processEnded(exit);
    this.streams?.processEnded(exit);
  }

  close(): void {
    for (const buffer of this.terminals.buffers) buffer.close();
    this.streams?.close();
  }

  private buffer(kind: OutputKind): OutputBuffer | undefined {
    if (kind === 'shown') return this.terminals.filtered;
    return kind === 'printed' ? this.terminals.unfiltered : this.streams?.outputs[kind];
  }
}
