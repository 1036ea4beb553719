import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { ignoringErrors } from '#platform/errors';
import { systemEntropy } from '#platform/system';
import type { TerminalSize } from '#domain/launch';
import type { Redactor } from '#domain/redaction/redactor';
import type { FinishedRecording } from '#domain/run/model/events';
import type { Recorder, RecordingProgress, RecordingRequest } from '../ports/runner-ports.js';
import type { Batch, Entry, Progress, RecordingPlan } from './messages.js';
import type { RecordingThread } from './recording-thread.js';

const SEND_AFTER_MS = 20;
const BATCH_BYTES = 256 * 1024;
/** The program is held back while this much of its output waits to be written. */
const UNWRITTEN_BYTES_MAX = 4 * 1024 * 1024;

export interface RecordingStore {
  readonly folder: string;
  /** The cap on one recording's file. */
  readonly storedBytesMax: number;
  readonly thread: Pick<RecordingThread, 'open'>;
}

/** Records one process's output, without input. It only notes the time: the work is done on another thread. */
export class CastRecorder implements Recorder {
  readonly name: string;
  readonly startedAt: number;
  private readonly origin: number;
  private readonly post: (batch: Batch) => void;
  private readonly finished: Promise<FinishedRecording | undefined>;
  private settle: (recording?: FinishedRecording) => void = () => undefined;
  private state: 'recording' | 'capped' | 'over' = 'recording';
  private progress: RecordingProgress = { outputBytes: 0, fileBytes: 0 };
  private unsentPlan: RecordingPlan | undefined;
  private sentRedactor: Redactor | undefined;
  private entries: Entry[] = [];
  private chunks: Uint8Array[] = [];
  private unsentBytes = 0;
  private unwrittenBytes = 0;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    { folder, storedBytesMax, thread }: RecordingStore,
    private readonly request: RecordingRequest,
  ) {
    const { runId, agentId, process, spec, resumed } = request;
    const now = Date.now();
    this.name = resumed?.name ?? `${agentId.replaceAll(/[^\w-]/g, '_')}.${process}.${systemEntropy.token(6)}.cast.gz`;
    this.startedAt = resumed?.startedAt ?? now;
    this.origin = performance.now() - (now - this.startedAt);
    // Made now, since later it could bring back a data folder that was moved away. A failure shows when the file is opened.
    ignoringErrors(() => mkdirSync(join(folder, runId), { recursive: true, mode: 0o700 }));
    this.unsentPlan = {
      ...{ name: this.name, startedAt: this.startedAt, folder: join(folder, runId), title: agentId, size: spec.size },
      ...{ textBytesMax: spec.recordingBytesMax, storedBytesMax, resumedAt: resumed?.progress },
    };
    this.finished = new Promise((resolve) => (this.settle = resolve));
    this.post = thread.open((progress) => this.heard(progress));
    if (resumed) this.progress = resumed.progress;
    // The terminal may have another size by now.
    if (resumed) this.resize(spec.size);
    this.sendSoon();
  }

  markPrompt(): number {
    return this.add({ atMs: this.now(), prompt: true });
  }

  output(bytes: Uint8Array): void {
    if (this.state !== 'recording') return;
    this.add({ atMs: this.now(), length: bytes.length });
    this.chunks.push(bytes);
    if ((this.unsentBytes += bytes.length) >= BATCH_BYTES) this.send('more');
  }

  resize(size: TerminalSize): void {
    this.add({ atMs: this.now(), size });
  }

  finish(): Promise<FinishedRecording | undefined> {
    this.send('end');
    this.state = 'over';
    return this.finished;
  }

  private now(): number {
    return Math.round((performance.now() - this.origin) * 1000) / 1000;
  }

  private add(entry: Entry): number {
    if (this.state === 'recording') {
      this.entries.push(entry);
      this.sendSoon();
    }
    return entry.atMs;
  }

  private sendSoon(): void {
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      this.send('pause');
    }, SEND_AFTER_MS);
  }

  private send(next: Batch['next']): void {
    if (this.state === 'over') return;
    // A flood sends by size, and its pause is when that stops.
    if (next === 'more') this.timer?.refresh();
    const bytes = new Uint8Array(this.unsentBytes);
    let at = 0;
    for (const chunk of this.chunks) bytes.set(chunk, (at += chunk.length) - chunk.length);
    const redactor = this.request.redactor();
    const secrets = redactor === this.sentRedactor ? undefined : redactor.knownSecrets();
    this.post({ plan: this.unsentPlan, secrets, entries: this.entries, bytes, next });
    this.unwritten(this.unsentBytes);
    [this.unsentPlan, this.sentRedactor] = [undefined, redactor];
    [this.entries, this.chunks, this.unsentBytes] = [[], [], 0];
  }

  private unwritten(change: number): void {
    const wasHeld = this.unwrittenBytes > UNWRITTEN_BYTES_MAX;
    if ((this.unwrittenBytes += change) > UNWRITTEN_BYTES_MAX !== wasHeld) this.request.holdOutput(!wasHeld);
  }

  private heard(progress: Progress): void {
    if ('written' in progress) {
      this.unwritten(-progress.taken);
      this.request.progressed?.((this.progress = progress.written));
    } else if ('segment' in progress) this.request.segmentClosed(progress.segment);
    else if ('finished' in progress) this.settle(progress.finished);
    else if ('failed' in progress) this.fail(progress.failed);
    else if (this.state === 'recording') this.state = 'capped';
  }

  private fail(cause: string): void {
    this.state = 'over';
    this.unwritten(-this.unwrittenBytes);
    this.request.progressed?.({ ...this.progress, outputBytes: Number.MAX_SAFE_INTEGER });
    this.request.failed(
      `The terminal recording failed (${cause}). The agent goes on, but its later output is not recorded.`,
    );
    this.settle();
  }
}
