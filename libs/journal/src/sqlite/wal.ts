import { readFileSync, readSync } from 'node:fs';

// The layout is that of "The WAL File Format" in SQLite's description of its database files.
const HEADER_BYTES = 32;
const FRAME_HEADER_BYTES = 24;

type Checksum = readonly [number, number];

interface Frame {
  /** Its checksum follows from its content and from the checksum stored before it. */
  readonly intact: boolean;
  readonly commits: boolean;
}

/**
 * Whether SQLite's write-ahead log is damaged before its last commit. SQLite takes any damage for the torn end of the
 * log, and silently drops every commit after it. A commit begins only once the one before is synced, so damage that
 * is followed by a whole commit was not left by a crash.
 */
export function hidesCommits(walFile: string, pageBytes: number): boolean {
  // Read twice, because a frame that another process is still writing also looks damaged.
  const at = damagedFrame(walFile, pageBytes);
  return at !== undefined && at === damagedFrame(walFile, pageBytes);
}

/** Whether the open log still reaches as far as the last of the frames that were written in its present round. */
export function holdsFrames(fd: number, frames: number, pageBytes: number): boolean {
  if (frames <= 0) return true;
  const frameBytes = FRAME_HEADER_BYTES + pageBytes;
  const [header, frame] = [Buffer.allocUnsafe(HEADER_BYTES), Buffer.allocUnsafe(FRAME_HEADER_BYTES + 1)];
  const end = HEADER_BYTES + frames * frameBytes;
  const read =
    readSync(fd, header, 0, HEADER_BYTES, 0) +
    readSync(fd, frame, 0, FRAME_HEADER_BYTES, end - frameBytes) +
    readSync(fd, frame, FRAME_HEADER_BYTES, 1, end - 1);
  const hasSameSalt = header.compare(frame, 8, 16, 16, 24) === 0;
  return read === header.length + frame.length && hasSameSalt && frame.readUInt32BE(0) > 0;
}

function damagedFrame(walFile: string, pageBytes: number): number | undefined {
  const frames = framesOf(readLog(walFile), pageBytes);
  const damaged = frames.findIndex(({ intact }) => !intact);
  if (damaged === -1) return undefined;
  let wholeSoFar = false;
  for (const { intact, commits } of frames.slice(damaged)) {
    wholeSoFar &&= intact;
    if (commits && wholeSoFar) return damaged;
    wholeSoFar ||= commits;
  }
  return undefined;
}

/** Closing a file drops this process's locks on it. That is safe for the log, which SQLite never locks. */
function readLog(walFile: string): Buffer {
  try {
    return readFileSync(walFile);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return Buffer.alloc(0);
    throw error;
  }
}

/** The header counts as the first frame. */
function framesOf(log: Buffer, pageBytes: number): Frame[] {
  const frameBytes = FRAME_HEADER_BYTES + pageBytes;
  if (log.length < HEADER_BYTES + frameBytes) return [];
  const view = new DataView(log.buffer, log.byteOffset, log.length);
  const littleEndian = (log.readUInt8(3) & 1) === 0;
  const stored = (at: number): Checksum => [view.getUint32(at), view.getUint32(at + 4)];
  const same = (a: Checksum, b: Checksum) => a[0] === b[0] && a[1] === b[1];
  const sum = ([a, b]: Checksum, from: number, length: number): Checksum => {
    for (let at = from; at < from + length; at += 8) {
      a = (a + view.getUint32(at, littleEndian) + b) >>> 0;
      b = (b + view.getUint32(at + 4, littleEndian) + a) >>> 0;
    }
    return [a, b];
  };

  let previous = stored(24);
  const headerIntact = same(sum([0, 0], 0, 24), previous);
  // The file is reused from its start, and only the salt tells this round's frames from those of earlier rounds.
  const salt = stored(headerIntact ? 16 : HEADER_BYTES + 8);
  const frames: Frame[] = [{ intact: headerIntact, commits: false }];
  for (let at = HEADER_BYTES; at + frameBytes <= log.length; at += frameBytes) {
    const current = same(stored(at + 8), salt);
    const intact = current && same(sum(sum(previous, at, 8), at + FRAME_HEADER_BYTES, pageBytes), stored(at + 16));
    frames.push({ intact, commits: current && view.getUint32(at + 4) !== 0 });
    previous = stored(at + 16);
  }
  return frames;
}
