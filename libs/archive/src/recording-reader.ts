import { createHash, hash } from 'node:crypto';
import { promisify } from 'node:util';
import { constants, gunzip } from 'node:zlib';
import type { IndexedRecording } from '#domain/projections/recording-index';
import { takingTurns } from '#platform/turns';
import { CAP_MARK, COMPRESSED_SUFFIX, parseSegment, type Segment } from '#terminal/recording/segment';
import type { RunFiles } from './archive.js';

/** Far above a segment. Without it, a small file could fill the memory. */
const TEXT_BYTES_MAX = 256 * 2 ** 20;
const WHY_CUT = { capped: 'its recording had reached its size cap', failed: 'its recording had failed' };
const CHANGED = 'its recording does not match its hash in the journal';

/** A part of a recording's file that plays by itself: a segment, or what the journal lists no segments for. */
export interface Stretch {
  readonly from: number;
  /** Infinity for all the rest. */
  readonly bytes: number;
  readonly fromMs: number;
  readonly untilMs?: number;
  readonly sha256?: string;
}

/** When and why recording stopped, if the process went on. Nothing is known of the screen after that. */
export interface Cut {
  readonly atMs: number;
  readonly why: string;
}

export interface PlayableSegment extends Segment {
  readonly cut?: Cut;
}

/** Reads a recording a stretch at a time. In place of one that cannot be played it gives a string that says why. */
export class RecordingReader {
  readonly stretches: readonly Stretch[];
  private isFileIntact: Promise<boolean> | undefined;

  constructor(
    private readonly files: Pick<RunFiles, 'recording'>,
    private readonly indexed: IndexedRecording,
  ) {
    this.stretches = stretchesOf(indexed);
  }

  async segment(index: number): Promise<PlayableSegment | string> {
    const text = await this.text(index);
    if (typeof text === 'string') return text;
    // A runner was lost, or failed, between two segments.
    const isEmpty = text.length === 0 && index > 0;
    const segment = await (isEmpty
      ? this.endOf(index - 1)
      : parseSegment(text, takingTurns()).catch(() => this.unreadable()));
    return index === this.stretches.length - 1 ? this.ending(segment, text) : segment;
  }

  /** Its whole lines. One that does not match its hash is never given. */
  async text(index: number): Promise<Buffer | string> {
    const stretch = this.stretches[index];
    const bytes = stretch ? await this.stored(stretch) : 'its recording has no such segment';
    if (typeof bytes === 'string') return bytes;
    const options = { finishFlush: constants.Z_SYNC_FLUSH, maxOutputLength: TEXT_BYTES_MAX, chunkSize: 2 ** 20 };
    const isCompressed = this.indexed.recording.name.endsWith(COMPRESSED_SUFFIX);
    const text = isCompressed ? await promisify(gunzip)(bytes, options).catch(() => undefined) : bytes;
    return text ? text.subarray(0, text.lastIndexOf('\n') + 1) : this.unreadable();
  }

  /** A segment with no events, which starts from the screen on which this one ends. */
  private async endOf(index: number): Promise<Segment | string> {
    const segment = await this.segment(index);
    return typeof segment === 'string'
      ? segment
      : (await import('#terminal/recording/screen-at')).endOfSegment(segment, takingTurns());
  }

  private async stored({ from, bytes, sha256 }: Stretch): Promise<Buffer | string> {
    const content = await this.files.recording(this.indexed.recording.name, from);
    if (content === 'expired') return 'its recording has expired';
    if (content === 'missing') return this.indexed.cut === 'failed' ? WHY_CUT.failed : 'its recording is missing';
    const pieces: Buffer[] = [];
    let length = 0;
    for await (const piece of content) {
      pieces.push(piece);
      if ((length += piece.length) >= bytes) break;
    }
    const stored = Buffer.concat(pieces, Math.min(length, bytes));
    const isIntact =
      sha256 === undefined ? await (this.isFileIntact ??= this.checkFile()) : hash('sha256', stored) === sha256;
    return isIntact ? stored : CHANGED;
  }

  private async checkFile(): Promise<boolean> {
    if (this.indexed.sha256 === undefined) return true;
    const content = await this.files.recording(this.indexed.recording.name, 0);
    return typeof content !== 'string' && matchesItsHashes(content, this.indexed);
  }

  /** The journal has the cap only once the process has ended, so the recording's own mark counts too. */
  private ending(segment: PlayableSegment | string, text: Buffer): PlayableSegment | string {
    const cut = this.indexed.cut ?? (text.subarray(-CAP_MARK.length).toString() === CAP_MARK ? 'capped' : undefined);
    if (typeof segment === 'string' || !cut) return segment;
    const atMs = segment.events.at(-1)?.atMs ?? segment.atMs;
    return { ...segment, cut: { atMs, why: WHY_CUT[cut] } };
  }

  private unreadable(): string {
    return this.indexed.cut === 'failed' ? WHY_CUT.failed : 'its recording cannot be read';
  }
}

/** Whether a file has every hash that the journal holds of it: each segment's, and its own if it was finished. */
export async function matchesItsHashes(content: AsyncIterable<Buffer>, indexed: IndexedRecording): Promise<boolean> {
  const whole = createHash('sha256');
  const unchecked = indexed.segments.toReversed();
  let [part, offset] = [createHash('sha256'), 0];
  for await (const piece of content) {
    whole.update(piece);
    for (let segment; (segment = unchecked.at(-1)); part = createHash('sha256')) {
      const end = segment.from + segment.bytes - offset;
      part.update(piece.subarray(Math.max(0, segment.from - offset), end));
      if (end > piece.length) break;
      if (part.digest('hex') !== unchecked.pop()?.sha256) return false;
    }
    offset += piece.length;
  }
  return unchecked.length === 0 && (indexed.sha256 === undefined || whole.digest('hex') === indexed.sha256);
}

/** The report of a segment can be lost with its runner, which leaves a gap between those that the journal lists. */
function stretchesOf({ segments, sha256, bytes }: IndexedRecording): Stretch[] {
  const stretches: Stretch[] = [];
  let [from, fromMs] = [0, 0];
  for (const segment of segments) {
    if (segment.from > from) stretches.push({ from, bytes: segment.from - from, fromMs });
    stretches.push(segment);
    [from, fromMs] = [segment.from + segment.bytes, segment.untilMs];
  }
  const rest = { from, bytes: Infinity, fromMs, ...(from === 0 && sha256 !== undefined && { sha256 }) };
  return from > 0 && from === bytes ? stretches : [...stretches, rest];
}
