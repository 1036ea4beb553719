import { createReadStream } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import { type ParsedEntry, readEntry } from '#domain/projections/audit/entry';
import { describeError, errorCode, parseJson } from '#platform/errors';
import { Failure } from '#platform/failure';

const LINE_CHARS_MAX = 1024 * 1024;
/** A carriage return at the end of a chunk waits for its line feed. */
const LINE_END = /\r?\n|\r(?!$)/;
const TORN = 'It is cut short, as a crash leaves the last line.';

export type Line = ParsedEntry & {
  readonly file: string;
  readonly line: number;
  /** It is the file's last line, has no line feed, and is not JSON. */
  readonly torn?: true;
};

/** The file's rotated copies, oldest first, and then the file itself. */
export async function withRotated(path: string): Promise<string[]> {
  // A folder that cannot be listed has no rotated files to offer, and reading the file itself names the cause.
  const names = await readdir(dirname(path)).catch((): string[] => []);
  const start = `${basename(path)}.`;
  const rotated = names
    .filter((name) => name.startsWith(start) && isRotated(name) && !name.includes('.', start.length))
    .map((name) => Number(name.slice(start.length)))
    .sort((one, other) => other - one)
    .map((generation) => `${path}.${generation}`);
  // A crash during rotation can leave no active file.
  return rotated.length > 0 && !names.includes(basename(path)) ? rotated : [...rotated, path];
}

export function isRotated(file: string): boolean {
  return /\.[1-9]\d?$/.test(file);
}

/** The lines that are not blank, a few hundred at a time. */
export async function* linesOf(files: readonly string[]): AsyncGenerator<Line[]> {
  for (const file of files) {
    try {
      yield* linesOfFile(file);
    } catch (error) {
      const fix = errorCode(error) === 'EISDIR' ? 'Name the audit.jsonl inside it.' : 'Check the path.';
      throw new Failure('file_unreadable', `${file} cannot be read: ${describeError(error)}. ${fix}`);
    }
  }
}

/** Not by `readline`, which holds a line of any length and does not say whether the last one was ended. */
async function* linesOfFile(file: string): AsyncGenerator<Line[]> {
  const decoder = new TextDecoder();
  let line = 0;
  let rest = '';
  for await (const bytes of createReadStream(file) as AsyncIterable<Buffer>) {
    const texts = (rest + decoder.decode(bytes, { stream: true })).split(LINE_END);
    rest = texts.pop()?.slice(0, LINE_CHARS_MAX + 1) ?? '';
    const lines: Line[] = [];
    for (const text of texts) {
      line++;
      if (!isBlank(text)) lines.push({ file, line, ...read(text) });
    }
    yield lines;
  }
  rest += decoder.decode();
  if (isBlank(rest)) return;
  const last = read(rest);
  const torn = 'problem' in last && /^[{\0]/.test(rest) && parseJson(rest) === undefined;
  yield [{ file, line: line + 1, ...(torn ? { problem: TORN, torn } : last) }];
}

function read(text: string): ParsedEntry {
  // Joined files keep their byte order marks, which `trim` takes for spaces.
  return text.length > LINE_CHARS_MAX ? { problem: 'It is longer than 1 MiB.' } : readEntry(text.trim());
}

function isBlank(text: string): boolean {
  return text.length <= LINE_CHARS_MAX && text.trim() === '';
}
