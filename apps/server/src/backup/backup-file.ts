import { createHash } from 'node:crypto';
import { open } from 'node:fs/promises';
import { createInterface } from 'node:readline';
import { z } from 'zod';
import { NOTE_NAME } from '#domain/agent-notes';
import { RUN_ID } from '#domain/ids';
import { describeError, parseJson } from '#platform/errors';
import { Failure } from '#platform/failure';

const FORMAT = 'belay-backup';
/** Version 2 adds the remembered rules, the patches and the notes. A backup with none is written as version 1, which every release restores. */
const VERSION = 2;

/** The name of a folder that holds one project's local notes. */
export const NOTES_FOLDER = /^[\w-]+$/;

const header = z.object({ format: z.literal(FORMAT), version: z.number() });
const entry = z.union([
  z.strictObject({ run: z.string(), seq: z.int(), body: z.string(), hash: z.string() }),
  /** Follows a run's events. `events: 0` means that the run is not to be restored. */
  z.strictObject({ run: z.string(), events: z.int(), closedAtSeq: z.int().nullable() }),
  z.strictObject({ run: z.string().regex(RUN_ID), patch: z.string().regex(/^[\da-f]{64}$/), text: z.string() }),
  z.strictObject({ tokens: z.string() }),
  z.strictObject({ remembered: z.string() }),
  z.strictObject({ project: z.string().regex(NOTES_FOLDER), note: z.string().regex(NOTE_NAME), text: z.string() }),
]);

export type Entry = z.infer<typeof entry>;

/** JSON Lines: a header, the entries, and a checksum of all that comes before it. */
export async function* backupLines(
  entries: AsyncIterable<Entry>,
  { needsVersion2 = false } = {},
): AsyncGenerator<string> {
  const sum = createHash('sha256');
  const line = (value: object) => {
    // Some readers, Node's among them, end a line at these two.
    const text = `${JSON.stringify(value).replaceAll('\u2028', '\\u2028').replaceAll('\u2029', '\\u2029')}\n`;
    sum.update(text);
    return text;
  };
  yield line({ format: FORMAT, version: needsVersion2 ? VERSION : 1, takenAt: new Date().toISOString() });
  for await (const each of entries) yield line(each);
  yield `${JSON.stringify({ sha256: sum.digest('hex') })}\n`;
}

/** Only reaching its end shows that the file is whole, so read it through once before acting on it. */
export async function* entriesIn(file: string): AsyncGenerator<Entry> {
  const damaged = (how: string) => new Failure('backup_damaged', `${file} is damaged: ${how}. Use another backup.`);
  const sum = createHash('sha256');
  let [number, hasEnded] = [0, false];
  for await (const line of linesIn(file)) {
    const value = parseJson(line);
    if (++number === 1) checkHeader(file, value);
    else if (hasEnded) throw damaged('it goes on after its end');
    else if (line.startsWith('{"sha256":')) {
      hasEnded = line === JSON.stringify({ sha256: sum.copy().digest('hex') });
      if (!hasEnded) throw damaged('it does not match its checksum');
    } else {
      const { data } = entry.safeParse(value);
      if (!data) throw damaged(`line ${number} cannot be read`);
      yield data;
    }
    sum.update(`${line}\n`);
  }
  if (!hasEnded) throw damaged('it is cut short');
}

async function* linesIn(file: string): AsyncGenerator<string> {
  const handle = await open(file).catch((error: unknown) => {
    throw new Failure('usage', `${file} cannot be read (${describeError(error)}).`);
  });
  try {
    if (!(await handle.stat()).isFile()) throw new Failure('usage', `${file} must be a file, since it is read twice.`);
    yield* createInterface({ input: handle.createReadStream({ autoClose: false }), crlfDelay: Infinity });
  } finally {
    await handle.close();
  }
}

function checkHeader(file: string, value: unknown): void {
  const { data } = header.safeParse(value);
  if (!data)
    throw new Failure('not_a_backup', `${file} was not written by \`belay backup\`. If it is compressed, unpack it.`);
  if (data.version > VERSION) {
    throw new Failure(
      'backup_too_new',
      `${file} is in backup format ${data.version}, and this Belay reads up to format ${VERSION}. Upgrade Belay.`,
    );
  }
}
