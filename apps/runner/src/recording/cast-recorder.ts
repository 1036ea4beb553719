import { createHash } from 'node:crypto';
import { appendFileSync, closeSync, fdatasyncSync, mkdirSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { describeFullDisk, errorCode, ignoringErrors } from '#platform/errors';
import { systemEntropy } from '#platform/system';
import type { TerminalSize } from '#domain/launch';
import type { FinishedRecording } from '#domain/run/model/events';
import type { Recorder, RecordingRequest } from '../ports/runner-ports.js';
import { type Frame, RedactedFrames } from './redacted-frames.js';

const WRITE_AFTER_MS = 20;
const BACKLOG_BYTES_MAX = 32 * 1024;
/** The redactor passes over a text several times, which is quickest while the text stays in the processor's cache. */
const PIECE_BYTES_MAX = 48 * 1024;
/** Room kept under the size limit for the marker that says that the recording was truncated. */
const MARKER_BYTES = 64;

type Entry = { readonly atMs: number } & ({ bytes: Uint8Array } | { size: TerminalSize } | { prompt: true });

/** Records one process's output as redacted asciicast v2, without input. It writes on a timer, to delay no answer. */
export class CastRecorder implements Recorder {
  readonly name: string;
  readonly startedAt = Date.now();
  private readonly origin = performance.now();
  private readonly frames: RedactedFrames;
  private readonly hash = createHash('sha256');
  private state: 'recording' | 'truncated' | 'over' = 'recording';
  private backlog: Entry[] = [];
  private backlogBytes = 0;
  private timer: NodeJS.Timeout | undefined;
  private fd: number | undefined;
  private bytes = 0;
  private lastMs = 0;

  constructor(
    private readonly folder: string,
    private readonly request: RecordingRequest,
  ) {
    const { agentId, process } = request;
    this.name = `${agentId.replaceAll(/[^\w-]/g, '_')}.${process}.${systemEntropy.token(6)}.cast`;
    this.frames = new RedactedFrames(request.redactor);
    this.writeSoon();
  }

  markPrompt(): number {
    return this.add({ atMs: this.now(), prompt: true });
  }

  output(bytes: Uint8Array): void {
    const atMs = this.now();
    for (let at = 0; at < bytes.length && this.state === 'recording'; at += PIECE_BYTES_MAX) {
      const piece = bytes.subarray(at, at + PIECE_BYTES_MAX);
      this.add({ atMs, bytes: piece });
      if ((this.backlogBytes += piece.length) > BACKLOG_BYTES_MAX) this.write({ quiet: false });
    }
  }

  resize(size: TerminalSize): void {
    this.add({ atMs: this.now(), size });
  }

  finish(): FinishedRecording | undefined {
    this.markPrompt();
    this.write({ quiet: true });
    // The journal is about to hold this file's hash, and a power cut must not make that look like tampering.
    this.stopOnError(() => fdatasyncSync(this.open()));
    const { name, bytes, state } = this;
    this.close();
    return state === 'over'
      ? undefined
      : { name, sha256: this.hash.digest('hex'), bytes, truncated: state === 'truncated' };
  }

  private now(): number {
    return Math.round((performance.now() - this.origin) * 1000) / 1000;
  }

  private add(entry: Entry): number {
    if (this.state === 'recording') {
      this.backlog.push(entry);
      this.writeSoon();
    }
    return entry.atMs;
  }

  private writeSoon(): void {
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      this.write({ quiet: true });
    }, WRITE_AFTER_MS);
  }

  /** `quiet` means that the output has paused, so what the redactor holds back is released as far as is safe. */
  private write({ quiet }: { quiet: boolean }): void {
    const entries = this.backlog;
    this.backlog = [];
    this.backlogBytes = 0;
    if (this.state !== 'recording') return;
    this.stopOnError(() => {
      this.open();
      const lines = entries.flatMap((entry) => this.linesOf(entry));
      this.append(quiet ? [...lines, ...this.outputLines(this.frames.release({ whole: false }))] : lines);
    });
  }

  private linesOf(entry: Entry): string[] {
    if ('bytes' in entry) return this.outputLines(this.frames.push(entry.atMs, entry.bytes));
    const lines = this.outputLines(this.frames.release({ whole: 'prompt' in entry }));
    return 'size' in entry ? [...lines, this.line(entry.atMs, 'r', `${entry.size.cols}x${entry.size.rows}`)] : lines;
  }

  private outputLines(frames: readonly Frame[]): string[] {
    return frames.map(({ atMs, text }) => this.line(atMs, 'o', text));
  }

  private line(atMs: number, code: string, data: string): string {
    this.lastMs = Math.max(this.lastMs, atMs);
    return `[${(this.lastMs / 1000).toFixed(6)},"${code}",${JSON.stringify(data)}]\n`;
  }

  private append(lines: readonly string[]): void {
    let room = this.request.spec.recordingBytesMax - MARKER_BYTES - this.bytes;
    const over = lines.findIndex((line) => (room -= Buffer.byteLength(line)) < 0);
    if (over >= 0) this.state = 'truncated';
    const bytes = Buffer.from((over < 0 ? lines : [...lines.slice(0, over), this.line(0, 'm', 'truncated')]).join(''));
    if (bytes.length === 0) return;
    appendFileSync(this.open(), bytes);
    this.hash.update(bytes);
    this.bytes += bytes.length;
  }

  private open(): number {
    if (this.fd !== undefined) return this.fd;
    const { runId, agentId, spec } = this.request;
    mkdirSync(join(this.folder, runId), { recursive: true, mode: 0o700 });
    this.fd = openSync(join(this.folder, runId, this.name), 'wx', 0o600);
    const timestamp = Math.floor(this.startedAt / 1000);
    this.append([
      `${JSON.stringify({ version: 2, width: spec.size.cols, height: spec.size.rows, timestamp, title: agentId })}\n`,
    ]);
    return this.fd;
  }

  private stopOnError(work: () => void): void {
    if (this.state === 'over') return;
    try {
      work();
    } catch (error) {
      this.close();
      const code = describeFullDisk({ code: errorCode(error) }) ?? errorCode(error);
      this.request.failed(
        `The terminal recording failed (${typeof code === 'string' ? code : 'an internal error'}). The agent goes on, but its later output is not recorded.`,
      );
    }
  }

  private close(): void {
    this.state = 'over';
    clearTimeout(this.timer);
    const { fd } = this;
    // A close that fails releases the descriptor all the same, and the file was either synced or already reported.
    if (fd !== undefined) ignoringErrors(() => closeSync(fd));
    this.fd = undefined;
  }
}
