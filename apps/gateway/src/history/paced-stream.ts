import { Readable } from 'node:stream';
import { setImmediate as letOthersRun } from 'node:timers/promises';

const PIECE_CHARS = 256 * 1024;

/** A reader on loopback never makes a stream wait, so this one pauses by itself for whatever shares the process. */
export function pacedStream(texts: Iterable<string> | AsyncIterable<string>): Readable {
  return Readable.from(piecesOf(texts));
}

async function* piecesOf(texts: Iterable<string> | AsyncIterable<string>): AsyncGenerator<string> {
  let piece = '';
  for await (const text of texts) {
    if ((piece += text).length < PIECE_CHARS) continue;
    yield piece;
    piece = '';
    await letOthersRun();
  }
  yield piece;
}
