/** Replaces each key in a stream, however it is cut. Only an end that could begin a key waits for the next piece. */
export function hidingInStream(placeholders: ReadonlyMap<string, string>) {
  const keys = [...placeholders.keys()];
  return async function* (pieces: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    let held = '';
    for await (const piece of pieces) {
      let text = held + piece.toString('latin1');
      for (const [key, placeholder] of placeholders) text = text.replaceAll(key, placeholder);
      const end = text.length - Math.max(0, ...keys.map((key) => begunLength(text, key)));
      held = text.slice(end);
      if (end > 0) yield Buffer.from(text.slice(0, end), 'latin1');
    }
    if (held) yield Buffer.from(held, 'latin1');
  };
}

function begunLength(text: string, key: string): number {
  let length = Math.min(text.length, key.length - 1);
  while (length > 0 && !text.endsWith(key.slice(0, length))) length--;
  return length;
}
