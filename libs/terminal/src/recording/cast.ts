import { parseJson } from '#domain/json';
import type { TerminalSize } from '#domain/launch';

export type CastEvent = { readonly atMs: number } & (
  | { readonly type: 'output'; readonly bytes: Uint8Array }
  | { readonly type: 'keys'; readonly keys: string }
  | { readonly type: 'resize'; readonly size: TerminalSize }
);

export interface Cast {
  readonly size: TerminalSize;
  readonly events: readonly CastEvent[];
}

const SIDE_MAX = 2_000;

/** Reads asciicast version 1, 2 or 3. Throws an error that names the line or the frame at fault. */
export function parseCast(given: string): Cast {
  const text = given.replace(/^\uFEFF/, '');
  const whole = Object(parseJson(text)) as Record<string, unknown>;
  if (whole.version === 1) return parseVersion1(whole);
  const [first = '', ...lines] = text.split('\n');
  const header = Object(parseJson(first)) as { version?: unknown; width?: unknown; height?: unknown; term?: unknown };
  const term = Object(header.term) as { cols?: unknown; rows?: unknown };
  const relative = header.version === 3;
  const size = relative ? sizeOf(term.cols, term.rows) : sizeOf(header.width, header.height);
  if (!size || (header.version !== 2 && !relative))
    throw new Error('line 1 is not an asciicast header with a version of 1 to 3 and a size');

  const events: CastEvent[] = [];
  let atMs = 0;
  for (const [index, line] of lines.entries()) {
    if (line.trim() === '' || line.startsWith('#')) continue;
    const fields = parseJson(line);
    // A recording that was cut off, or is still being written, ends in half a line.
    if (fields === undefined && index === lines.length - 1) break;
    const [time, code, data] = Array.isArray(fields) ? (fields as unknown[]) : [];
    if (!isTime(time) || typeof data !== 'string') {
      throw new Error(`line ${index + 2} is not an event of the form [time, code, data]`);
    }
    atMs = relative ? atMs + time * 1000 : Math.max(atMs, time * 1000);
    if (code === 'o') events.push({ atMs, type: 'output', bytes: Buffer.from(data) });
    if (code === 'i') events.push({ atMs, type: 'keys', keys: data });
    if (code === 'r') {
      const [cols, rows] = data.split('x').map(Number);
      const resized = sizeOf(cols, rows);
      if (!resized) throw new Error(`line ${index + 2} is not a size of the form COLSxROWS`);
      events.push({ atMs, type: 'resize', size: resized });
    }
  }
  return { size, events };
}

/** One JSON document, in which each frame has its delay after the one before. */
function parseVersion1({ width, height, stdout }: Record<string, unknown>): Cast {
  const size = sizeOf(width, height);
  if (!size || !Array.isArray(stdout)) throw new Error('it lacks the width, height or stdout of asciicast v1');
  let atMs = 0;
  const events = stdout.map((frame: unknown, index): CastEvent => {
    const [delay, data] = Array.isArray(frame) ? (frame as unknown[]) : [];
    if (!isTime(delay) || typeof data !== 'string')
      throw new Error(`frame ${index + 1} is not of the form [delay, data]`);
    return { atMs: (atMs += delay * 1000), type: 'output', bytes: Buffer.from(data) };
  });
  return { size, events };
}

const isTime = (seconds: unknown): seconds is number => typeof seconds === 'number' && seconds >= 0 && seconds < 1e8;

function sizeOf(cols: unknown, rows: unknown): TerminalSize | undefined {
  const isSide = (side: unknown): side is number =>
    Number.isInteger(side) && Number(side) > 0 && Number(side) <= SIDE_MAX;
  return isSide(cols) && isSide(rows) ? { cols, rows } : undefined;
}
