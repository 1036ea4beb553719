import type { TerminalSize } from '#domain/launch';
import type { Turn } from '#domain/steps';
import { type Cast, type CastEvent, parseCast } from './cast.js';

// A recording is asciicast v2 in segments, each a gzip member of one file. The first begins with the header, and each
// later one with an event of the code `s`, which has the terminal's size and a drawing of its screen. Players skip it.

export const COMPRESSED_SUFFIX = '.gz';
/** The end of a recording that reached its size cap. */
export const CAP_MARK = '"m","truncated"]\n';
const START_LINE = /^\[[\d.]+,"s",/;
const PIECE_BYTES = 128 * 1024;

/** A stretch of a recording that plays by itself. */
export interface Segment extends Cast {
  /** Brings an empty terminal to the screen on which the events go on. */
  readonly drawing: string;
  /** The time of that screen. */
  readonly atMs: number;
}

export function headerLine({ cols, rows }: TerminalSize, more: object = {}): string {
  return `${JSON.stringify({ version: 2, width: cols, height: rows, ...more })}\n`;
}

export function eventLine(atMs: number, code: 'o' | 'r' | 'm' | 's', data: string): string {
  return `[${(atMs / 1000).toFixed(6)},"${code}",${JSON.stringify(data)}]\n`;
}

export function startLine(atMs: number, { cols, rows }: TerminalSize, drawing: string): string {
  return eventLine(atMs, 's', `${cols}x${rows};${drawing}`);
}

/** A segment's lines as they go on from the one before. */
export function withoutStartLine(text: Buffer): Buffer {
  return START_LINE.test(text.toString('latin1', 0, 32)) ? text.subarray(text.indexOf('\n') + 1) : text;
}

/** Throws if a line is malformed, other than a last one that was cut off. */
export async function parseSegment(text: Buffer, turn: Turn): Promise<Segment> {
  const endOfLine = (from: number) => text.indexOf('\n', from) + 1 || text.length;
  const { header, ...start } = startIn(text.toString('utf8', 0, endOfLine(0)));
  const { size } = parseCast(header);
  const pieces: (readonly CastEvent[])[] = [];
  for (let from = endOfLine(0); from < text.length; await turn())
    pieces.push(parseCast(header + text.toString('utf8', from, (from = endOfLine(from + PIECE_BYTES)))).events);
  return { size, ...start, events: pieces.flat() };
}

function startIn(line: string): { header: string; drawing: string; atMs: number } {
  if (!START_LINE.test(line)) return { header: line, drawing: '', atMs: 0 };
  const [seconds, , data] = JSON.parse(line) as [number, string, string];
  const [size = '', cols, rows] = /^(\d+)x(\d+);/.exec(data) ?? [];
  const header = headerLine({ cols: Number(cols), rows: Number(rows) });
  return { header, drawing: data.slice(size.length), atMs: seconds * 1000 };
}

/** Output as text, or a new size. */
export type Content = string | TerminalSize;

export function framesOf({ events }: Cast): (readonly [atMs: number, content: Content])[] {
  const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
  return events.flatMap((event) =>
    event.type === 'keys' ? [] : [[event.atMs, event.type === 'output' ? decoder.decode(event.bytes) : event.size]],
  );
}
