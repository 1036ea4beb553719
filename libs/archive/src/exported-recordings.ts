import { createReadStream } from 'node:fs';
import { parseJson } from '#domain/json';
import type { RecordingContent } from './archive.js';
import { LINE_PREFIXES, type RecordingLine } from './export-format.js';

/** How a line of a compressed recording begins. The rest of it is left unread until it is wanted. */
const PIECE_START = /^\{"recording":("(?:[^"\\]|\\.)*"),(?:"from":(\d+),)?/;
const PIECE_START_BYTES = 512;

interface Place {
  /** Of the line in the export. */
  readonly start: number;
  readonly end: number;
  /** Of its bytes in the recording, if that is compressed. */
  readonly from: number | undefined;
}

/** The recordings in an export. One pass finds their lines, after which any part of one is read directly. */
export class ExportedRecordings {
  private places: Promise<Map<unknown, Place[]>> | undefined;

  constructor(
    private readonly file: string,
    private readonly pieces: () => AsyncIterable<Buffer>,
    private readonly parsed: (line: string) => unknown,
  ) {}

  async read(name: string, from: number): Promise<RecordingContent> {
    const places = (await (this.places ??= this.findLines())).get(name);
    if (!places?.[0]) return 'missing';
    if (places[0].from === undefined && 'expired' in (await this.line(places[0]))) return 'expired';
    return this.content(places, from);
  }

  private async *content(places: readonly Place[], from: number): AsyncGenerator<Buffer> {
    const first = places.findLastIndex((place) => place.from !== undefined && place.from <= from);
    let skipped = from - (places[first]?.from ?? 0);
    // Pieces of text are joined first, since one may end in the middle of a character.
    let text = '';
    for (const place of places.slice(Math.max(0, first))) {
      const line = await this.line(place);
      if ('text' in line) text += line.text;
      if (!('base64' in line)) continue;
      yield Buffer.from(line.base64, 'base64').subarray(skipped);
      skipped = 0;
    }
    if (text) yield Buffer.from(text).subarray(from);
  }

  private async line({ start, end }: Place): Promise<RecordingLine> {
    const pieces = (await createReadStream(this.file, { start, end, highWaterMark: 2 ** 20 }).toArray()) as Buffer[];
    return this.parsed(Buffer.concat(pieces).toString()) as RecordingLine;
  }

  private async findLines(): Promise<Map<unknown, Place[]>> {
    const places = new Map<unknown, Place[]>();
    let offset = 0;
    for await (const piece of this.pieces()) {
      for (let at = 0; (at = piece.indexOf(LINE_PREFIXES.recording, at)) >= 0;) {
        const end = piece.indexOf('\n', at) + 1 || piece.length;
        const isLineStart = piece.toString('utf8', piece.lastIndexOf('\n', at) + 1, at).trim() === '';
        const [, name, from] = PIECE_START.exec(piece.toString('utf8', at, at + PIECE_START_BYTES)) ?? [];
        if (isLineStart && name !== undefined) {
          const known = places.get(parseJson(name)) ?? [];
          known.push({ start: offset + at, end: offset + end - 1, from: from === undefined ? from : Number(from) });
          places.set(parseJson(name), known);
        }
        at = end;
      }
      offset += piece.length;
    }
    return places;
  }
}
