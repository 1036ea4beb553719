import { join } from 'node:path';
import { Redactor } from '#domain/redaction/redactor';
import { TerminalRedactor } from '#domain/redaction/terminal-redactor';
import { describeFullDisk, errorCode } from '#platform/errors';
import { takingTurns } from '#platform/turns';
import {
  CAP_MARK,
  type Content,
  eventLine,
  framesOf,
  headerLine,
  parseSegment,
  startLine,
} from '#terminal/recording/segment';
import type { Batch, Progress, RecordingPlan } from './messages.js';
import { type Frame, RedactedFrames } from './redacted-frames.js';
import { SegmentFile } from './segment-file.js';
import { SegmentScreen } from './segment-screen.js';

/** A segment ends at this much text, which plays in a fraction of a second, or at this age. */
const SEGMENT = { textBytes: 4 * 1024 * 1024, ms: 10 * 60_000 };
/** The redactor passes over a text several times, which is quickest while the text stays in the processor's cache. */
const PIECE_BYTES = 48 * 1024;
/** Room kept under a cap for the mark that says that it was reached, and for the end of the segment. */
const RESERVED_BYTES = 256;
const CONTEXT_FRAMES = 1024;

interface Event {
  readonly atMs: number;
  readonly content: Content;
}

/** Redacts, compresses and writes one recording, a batch at a time. */
export class CastWriter {
  private redactor = new Redactor([]);
  private frames = new RedactedFrames(() => this.redactor);
  private screen: SegmentScreen;
  private file: SegmentFile | undefined;
  private state: 'recording' | 'capped' | 'over' = 'recording';
  private queue = Promise.resolve();
  /** How much output has been taken, and how much of that is in the file. */
  private takenBytes: number;
  private writtenBytes: number;
  /** The times of the open segment's first event, and of the recording's last. */
  private fromMs: number | undefined;
  private lastMs = 0;
  /** The open segment holds what an earlier runner wrote. */
  private isRecovered = false;

  constructor(
    private readonly plan: RecordingPlan,
    private readonly tell: (progress: Progress) => void,
    private readonly segment = SEGMENT,
  ) {
    this.screen = new SegmentScreen(plan.size);
    this.takenBytes = this.writtenBytes = plan.resumedAt?.outputBytes ?? 0;
  }

  /** Never rejects. */
  take(batch: Batch): Promise<void> {
    // The report of a process's end waits for its recording, and must not wait for a screen that is slow to draw.
    if (batch.next === 'end') this.screen.giveUp();
    return (this.queue = this.queue.then(() => this.write(batch)).catch((error: unknown) => this.fail(error)));
  }

  private async write(batch: Batch): Promise<void> {
    if (this.state === 'over') return;
    if (batch.secrets) this.redactor = new Redactor(batch.secrets);
    const file = this.file ?? (await this.open());
    const events = this.state === 'recording' ? await this.redacted(batch) : [];
    if (events[0] && this.isSegmentDue(file, events[0].atMs)) await this.startSegment(file, this.screen);
    this.append(file, events);
    this.writtenBytes = (this.takenBytes += batch.bytes.length) - this.frames.heldBytes;
    this.tellProgress(file, batch.bytes.length);
    if (batch.next === 'end') this.finish(file);
    else await this.screen.drawIfDue(batch.next === 'more');
  }

  /** A later runner cuts the file back to the last of these, so one must come before each hash of what it covers. */
  private tellProgress(file: SegmentFile, taken = 0): void {
    const outputBytes = this.state === 'recording' ? this.writtenBytes : Number.MAX_SAFE_INTEGER;
    this.tell({ written: { outputBytes, fileBytes: file.bytes }, taken });
  }

  private async open(): Promise<SegmentFile> {
    const { folder, name, size, startedAt, title, resumedAt } = this.plan;
    const file = (this.file = new SegmentFile(join(folder, name)));
    if (resumedAt) await this.resume(file, resumedAt.fileBytes);
    if (file.bytes === 0)
      file.append(Buffer.from(headerLine(size, { timestamp: Math.floor(startedAt / 1000), title })));
    return file;
  }

  private async resume(file: SegmentFile, fileBytes: number): Promise<void> {
    const { text, isOpen } = await file.recover(fileBytes);
    if (text.length === 0) return;
    const last = await parseSegment(text, takingTurns());
    const frames = framesOf(last);
    this.lastMs = frames.at(-1)?.[0] ?? last.atMs;
    if (isOpen) [this.fromMs, this.isRecovered] = [frames[0]?.[0] ?? last.atMs, true];
    if (text.subarray(-CAP_MARK.length).toString() === CAP_MARK) {
      this.capped();
      return;
    }
    // What was written last may be the label of a secret that is still to come.
    const printed = frames
      .slice(-CONTEXT_FRAMES)
      .flatMap(([, content]) => (typeof content === 'string' ? content : []));
    this.frames = new RedactedFrames(() => this.redactor, printed.join(''));
    const screen = new SegmentScreen(last.size);
    screen.add(last.drawing);
    for (const [, content] of frames) screen.add(content);
    if (!(await this.startSegment(file, screen)) && !isOpen) throw new Error('No segment can follow the last.');
    this.screen = screen;
  }

  private async redacted({ entries, bytes, next }: Batch): Promise<Event[]> {
    const events: Event[] = [];
    const add = (frames: readonly Frame[]) => {
      for (const { atMs, text } of frames) events.push({ atMs, content: text });
    };
    const turn = takingTurns();
    let at = 0;
    for (const entry of entries) {
      if (!('length' in entry)) add(this.frames.release({ whole: 'prompt' in entry }));
      else {
        for (const end = at + entry.length; at < end; await turn())
          add(this.frames.push(entry.atMs, bytes.subarray(at, (at = Math.min(end, at + PIECE_BYTES)))));
      }
      if ('size' in entry) events.push({ atMs: entry.atMs, content: entry.size });
    }
    if (next !== 'more') add(this.frames.release({ whole: next === 'end' }));
    return events;
  }

  private isSegmentDue(file: SegmentFile, atMs: number): boolean {
    if (this.fromMs === undefined) return false;
    return file.segmentTextBytes >= this.segment.textBytes || atMs - this.fromMs >= this.segment.ms;
  }

  /** False if the open segment has to go on for now. */
  private async startSegment(file: SegmentFile, screen: SegmentScreen): Promise<boolean> {
    const start = await screen.drawing();
    if (!start) return false;
    // The screen can show a secret that was drawn out of order, or that has become known since it was printed.
    const redactor = new TerminalRedactor(() => this.redactor);
    const line = Buffer.from(startLine(this.lastMs, start.size, redactor.push(start.drawing) + redactor.end()));
    if (line.length > this.room(file)) return false;
    this.closeSegment(file);
    file.append(line);
    return true;
  }

  private closeSegment(file: SegmentFile): void {
    const stored = file.closeSegment();
    const times = { fromMs: this.fromMs ?? this.lastMs, untilMs: this.lastMs };
    this.tellProgress(file);
    if (stored) this.tell({ segment: { ...stored, ...times, ...(this.isRecovered && { recovered: true }) } });
    [this.fromMs, this.isRecovered] = [undefined, false];
  }

  private append(file: SegmentFile, events: readonly Event[]): void {
    let room = this.room(file);
    const lines: Buffer[] = [];
    for (const { atMs: printedAtMs, content } of events) {
      const atMs = Math.max(this.lastMs, printedAtMs);
      const line = Buffer.from(
        typeof content === 'string'
          ? eventLine(atMs, 'o', content)
          : eventLine(atMs, 'r', `${content.cols}x${content.rows}`),
      );
      if ((room -= line.length) < 0) {
        lines.push(Buffer.from(eventLine(this.lastMs, 'm', 'truncated')));
        this.capped();
        break;
      }
      lines.push(line);
      this.fromMs ??= atMs;
      this.lastMs = atMs;
      this.screen.add(content);
    }
    file.append(Buffer.concat(lines));
  }

  private room({ textBytes, bytes }: SegmentFile): number {
    const { textBytesMax, storedBytesMax } = this.plan;
    return Math.min(textBytesMax - Math.max(textBytes, bytes), storedBytesMax - bytes) - RESERVED_BYTES;
  }

  private capped(): void {
    this.state = 'capped';
    this.screen.giveUp();
    this.tell({ capped: true });
  }

  private finish(file: SegmentFile): void {
    // The hash of the file is that of its only segment too.
    if (file.segmentTextBytes === file.textBytes && !this.isRecovered) file.closeSegment();
    else this.closeSegment(file);
    this.tellProgress(file);
    const truncated = this.state === 'capped';
    this.close();
    this.tell({ finished: { name: this.plan.name, sha256: file.sha256(), bytes: file.bytes, truncated } });
  }

  private fail(error: unknown): void {
    this.close();
    const code = describeFullDisk({ code: errorCode(error) }) ?? errorCode(error);
    this.tell({ failed: typeof code === 'string' ? code : 'an internal error' });
  }

  private close(): void {
    this.state = 'over';
    this.file?.close();
  }
}
