import { Readable } from 'node:stream';
import { setImmediate as letOthersRun } from 'node:timers/promises';

const PIECE_CHARS = 256 * 1024;

/** Yields to the event loop between pieces: a reader on loopback is so fast that nothing else in the process would run. */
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
