import { StreamableFile } from '@nestjs/common';
import { pacedStream } from './paced-stream.js';

/** A JSON reply so large that one `JSON.stringify` would hold up the other services in this process. */
export class JsonStream<Reply extends object> extends StreamableFile {
  constructor(readonly streamed: Reply) {
    super(pacedStream(textsOf(streamed)), { type: 'application/json; charset=utf-8' });
  }
}

/** The JSON of a value in pieces. Only a list of objects, or an object that holds a list, is split. */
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
