import { StreamableFile } from '@nestjs/common';
import { pacedStream } from './paced-stream.js';

/** A reply so large that making its text in one go would hold up whatever shares this process. */
export class JsonStream<Reply extends object> extends StreamableFile {
  constructor(readonly reply: Reply) {
    super(pacedStream(textsOf(reply)), { type: 'application/json; charset=utf-8' });
  }
}

/** Only what holds a list is taken apart. */
function* textsOf(value: unknown): Generator<string> {
  const parts = typeof value === 'object' && value !== null ? Object.values(value) : [];
  const isList = Array.isArray(value);
  if (!parts.some((part) => (isList ? typeof part === 'object' : Array.isArray(part)))) {
    yield JSON.stringify(value);
    return;
  }
  let separator = isList ? '[' : '{';
  for (const [key, part] of isList ? value.entries() : Object.entries(value as object)) {
    if (part === undefined) continue;
    yield isList ? separator : `${separator}${JSON.stringify(key)}:`;
    yield* textsOf(part);
    separator = ',';
  }
  yield isList ? ']' : '}';
}
