import { createHash } from 'node:crypto';
import { appendFileSync, closeSync, createReadStream, fdatasyncSync, fstatSync, ftruncateSync } from 'node:fs';
import { openSync, readSync } from 'node:fs';
import { basename } from 'node:path';
import { constants, crc32, deflateRawSync, gunzipSync } from 'node:zlib';
import type { RecordingSegment } from '#domain/run/model/events';
import { ignoringErrors } from '#platform/errors';

/** How far back deflate looks for a repeat. */
const WINDOW_BYTES = 32 * 1024;
/** A larger write is part of a flood, and is compressed for speed. */
const FLOOD_BYTES = 64 * 1024;
/** A gzip header, up to the file name that it announces. */
const HEADER = Buffer.from([0x1f, 0x8b, 8, 8, 0, 0, 0, 0, 0, 3]);
/** An empty block that is marked as the last. */
const LAST_BLOCK = Buffer.from([3, 0]);
const TRAILER_BYTES = 8;

export type StoredSegment = Pick<RecordingSegment, 'from' | 'bytes' | 'sha256'>;

/**
 * A file of gzip members that only grows, and can be read up to its last write. No compressor is kept between writes,
 * since one takes 256 KB: each write is deflated by itself, with the text before it as its dictionary.
 */
export class SegmentFile {
  bytes = 0;
  /** Before compression. */
  textBytes = 0;
  private readonly fd: number;
  private readonly hash = createHash('sha256');
  /** It has the file's name, which has a random part, so a search for it finds where the members begin. */
  private readonly header: Buffer;
  private member = newMember(0);

  constructor(private readonly path: string) {
    this.fd = openSync(path, 'a+', 0o600);
    this.header = Buffer.concat([HEADER, Buffer.from(`${basename(path, '.gz')}\0`)]);
  }

  get segmentTextBytes(): number {
    return this.member.textBytes;
  }

  /** Takes over what an earlier writer left, up to a length. Returns the text of its last segment, and whether that is open. */
  async recover(length: number): Promise<{ text: Buffer; isOpen: boolean }> {
    ftruncateSync(this.fd, Math.min(length, fstatSync(this.fd).size));
    const from = await this.findLastMember();
    const tail = this.read(from, fstatSync(this.fd).size - from);
    const closed = ignoringErrors(() => (tail.length > 0 ? gunzipSync(tail) : undefined));
    const text = closed ?? gunzipSync(tail, { finishFlush: constants.Z_SYNC_FLUSH });
    this.bytes = from + tail.length;
    this.textBytes += text.length;
    for await (const piece of createReadStream(this.path)) this.hash.update(piece as Buffer);
    this.member = newMember(closed ? this.bytes : from);
    if (!closed) {
      this.member.hash.update(tail);
      Object.assign(this.member, {
        crc: crc32(text),
        textBytes: text.length,
        window: Buffer.from(text.subarray(-WINDOW_BYTES)),
      });
    }
    return { text, isOpen: !closed };
  }

  append(text: Buffer): void {
    if (text.length === 0) return;
    const { member } = this;
    const deflated = deflateRawSync(text, {
      level: text.length > FLOOD_BYTES ? constants.Z_BEST_SPEED : constants.Z_DEFAULT_COMPRESSION,
      finishFlush: constants.Z_SYNC_FLUSH,
      ...(member.window.length > 0 && { dictionary: member.window }),
    });
    this.write(member.textBytes === 0 ? Buffer.concat([this.header, deflated]) : deflated);
    member.crc = crc32(text, member.crc);
    member.window = Buffer.concat([member.window, text.subarray(-WINDOW_BYTES)]).subarray(-WINDOW_BYTES);
    member.textBytes += text.length;
    this.textBytes += text.length;
  }

  /** It is synced, since the journal is about to hold its hash, and a power cut must not make that look like tampering. */
  closeSegment(): StoredSegment | undefined {
    const { from, crc, textBytes, hash } = this.member;
    if (textBytes === 0) return undefined;
    const trailer = Buffer.alloc(TRAILER_BYTES);
    trailer.writeUInt32LE(crc);
    trailer.writeUInt32LE(textBytes, 4);
    this.write(Buffer.concat([LAST_BLOCK, trailer]));
    fdatasyncSync(this.fd);
    this.member = newMember(this.bytes);
    return { from, bytes: this.bytes - from, sha256: hash.digest('hex') };
  }

  /** Of the whole file. */
  sha256(): string {
    return this.hash.copy().digest('hex');
  }

  close(): void {
    // A close that fails releases the descriptor all the same, and the file was either synced or already reported.
    ignoringErrors(() => closeSync(this.fd));
  }

  private write(bytes: Buffer): void {
    appendFileSync(this.fd, bytes);
    this.hash.update(bytes);
    this.member.hash.update(bytes);
    this.bytes += bytes.length;
  }

  /** Also adds up the text of the members before it, whose length is at the end of each. */
  private async findLastMember(): Promise<number> {
    let [last, offset, seen] = [0, 0, Buffer.alloc(0)];
    for await (const piece of createReadStream(this.path, { highWaterMark: 2 ** 20 }) as AsyncIterable<Buffer>) {
      seen = Buffer.concat([seen.subarray(1 - this.header.length), piece]);
      offset += piece.length;
      for (let at = seen.indexOf(this.header); at >= 0; at = seen.indexOf(this.header, at + 1)) {
        last = offset - seen.length + at;
        if (last > 0) this.textBytes += this.read(last - 4, 4).readUInt32LE();
      }
    }
    return last;
  }

  private read(from: number, length: number): Buffer {
    const bytes = Buffer.alloc(length);
    readSync(this.fd, bytes, 0, length, from);
    return bytes;
  }
}

function newMember(from: number) {
  return { from, crc: 0, textBytes: 0, window: Buffer.alloc(0), hash: createHash('sha256') };
}
