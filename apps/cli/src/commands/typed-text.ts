import { isUtf8 } from 'node:buffer';
import { createInterface } from 'node:readline/promises';
import { Writable } from 'node:stream';
import { TEXT_BYTES_MAX } from '#domain/limits';
import { Refusal, type RefusalCode } from '#domain/refusals';
import { Failure } from '#platform/failure';

/** The text of an answer or a line: the argument, or else stdin, which keeps it out of the shell's history. */
export async function typedText(argument: string | undefined, invalid: RefusalCode): Promise<string> {
  const text = argument ?? (process.stdin.isTTY ? await askUnechoed() : await readPiped(invalid));
  // Node turns an argument's bytes that are not UTF-8 into U+FFFD, which must not be typed into the agent.
  if (argument?.includes('\ufffd')) throw new Refusal(invalid);
  return text;
}

async function readPiped(invalid: RefusalCode): Promise<string> {
  let bytes = Buffer.alloc(0);
  for await (const chunk of process.stdin) {
    bytes = Buffer.concat([bytes, chunk as Buffer]);
    if (bytes.length > 2 * TEXT_BYTES_MAX) throw new Refusal(invalid);
  }
  if (!isUtf8(bytes)) throw new Refusal(invalid);
  return new TextDecoder().decode(bytes).replace(/\r?\n$/, '');
}

async function askUnechoed(): Promise<string> {
  const nowhere = new Writable({ write: (_chunk, _encoding, done) => done() });
  const reader = createInterface({ input: process.stdin, output: nowhere, terminal: true, historySize: 0 });
  process.stderr.write('Text (not shown): ');
  try {
    for await (const line of reader) return line;
    throw new Failure('cancelled', 'Nothing was sent.');
  } finally {
    reader.close();
    process.stderr.write('\n');
  }
}
