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

/** Reads asciicast version 2 or 3. Throws an error that names the line at fault. */
export function parseCast(text: string): Cast {
  const [first = '', ...lines] = text.split('\n');
  const header = Object(parseJson(first)) as { version?: unknown; width?: unknown; height?: unknown; term?: unknown };
  const term = Object(header.term) as { cols?: unknown; rows?: unknown };
  const relative = header.version === 3;
  const size = relative ? sizeOf(term.cols, term.rows) : sizeOf(header.width, header.height);
  if (!size || (header.version !== 2 && !relative)) throw new Error('line 1 is not an asciicast v2 or v3 header');

  const events: CastEvent[] = [];
  let atMs = 0;
  for (const [index, line] of lines.entries()) {
    if (line.trim() === '' || line.startsWith('#')) continue;
    const fields = parseJson(line);
    // A recording that was cut off, or is still being written, ends in half a line.
    if (fields === undefined && index === lines.length - 1) break;
    const [time, code, data] = Array.isArray(fields) ? (fields as unknown[]) : [];
    if (typeof time !== 'number' || !(time >= 0 && time < 1e8) || typeof data !== 'string') {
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

function sizeOf(cols: unknown, rows: unknown): TerminalSize | undefined {
  const isSide = (side: unknown): side is number =>
    Number.isInteger(side) && Number(side) > 0 && Number(side) <= SIDE_MAX;
  return isSide(cols) && isSide(rows) ? { cols, rows } : undefined;
}
