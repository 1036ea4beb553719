import { createReadStream } from 'node:fs';
import { describeError } from '#platform/errors';
import { RUN_ID } from '#domain/ids';
import { parseJson } from '#domain/json';
import { JournalDamaged, type StoredEvent } from '#journal';
import type { Archive } from './archive.js';
import { ArchiveError } from './errors.js';
import {
  LINE_PREFIXES,
  type EndLine,
  FORMAT,
  FORMAT_VERSION,
  type Header,
  type PatchLine,
  storedEventIn,
} from './export-format.js';
import { ExportedRecordings } from './exported-recordings.js';
import { ledgerEntryIn } from './ledger-entries.js';

/** Far above the largest event. Without it, a file with no line breaks would be read into memory whole. */
const LINE_BYTES_MAX = 64 * 2 ** 20;
const HEADER_BYTES_MAX = 4096;
const FILE_PREFIXES = [LINE_PREFIXES.ledger, LINE_PREFIXES.patch, LINE_PREFIXES.recording];

/** A run in one exported file. It is read again for each question, so that memory does not grow with it. */
export async function exportedRun(file: string): Promise<Archive> {
  const { runId } = await headerOf(file);
  const parsed = (line: string): unknown => {
    const value = parseJson(line);
    if (value === undefined) throw damaged(file, 'has a line that is not JSON, so it was cut or changed');
    return value;
  };
  const recordings = new ExportedRecordings(file, () => piecesOf(file), parsed);
  return {
    runId,
    size: undefined,
    closed: false,

    async *events() {
      let [count, isFirst] = [0, true];
      let end: EndLine['end'] | undefined;
      for await (const piece of piecesOf(file)) {
        const page: StoredEvent[] = [];
        for (const line of linesIn(piece)) {
          if (isFirst) isFirst = false;
          else if (line.startsWith(LINE_PREFIXES.end))
            end = line.endsWith('}}') ? (parsed(line) as EndLine).end : undefined;
          else if (!FILE_PREFIXES.some((prefix) => line.startsWith(prefix))) page.push(storedEventIn(line, ++count));
        }
        if (page.length > 0) yield page;
      }
      if (!end) throw damaged(file, `has no end line, so it was cut off after event ${count}`);
      if (end.events !== count || end.cut)
        throw new JournalDamaged('journal_gap', runId, Math.min(end.events, count) + 1);
    },

    recording: (name, from) => recordings.read(name, from),

    async patch(sha256) {
      let text = '';
      for await (const line of linesBeginning(file, `${LINE_PREFIXES.patch}${JSON.stringify(sha256)},`))
        text += (parsed(line) as PatchLine).text;
      return text === '' ? undefined : Buffer.from(text);
    },

    async *ledger(deliveryId) {
      const ofDelivery = deliveryId === undefined ? '' : `{"deliveryId":${JSON.stringify(deliveryId)},`;
      for await (const line of linesBeginning(file, LINE_PREFIXES.ledger + ofDelivery)) {
        const entry = ledgerEntryIn((parsed(line) as { ledger: unknown }).ledger);
        if (entry) yield entry;
        else throw damaged(file, 'has a malformed ledger entry');
      }
    },
  };
}

function damaged(file: string, problem: string): ArchiveError {
  return new ArchiveError('export_damaged', `${file} ${problem}. Export the run again.`);
}

async function headerOf(file: string): Promise<Header> {
  const notAnExport = new ArchiveError('not_an_export', `${file} is not a file that \`belay export\` wrote.`);
  const start = await createReadStream(file, { end: HEADER_BYTES_MAX })
    .toArray()
    .catch((error: unknown) => {
      throw new ArchiveError('not_an_export', `${file} cannot be read: ${describeError(error)}.`);
    });
  const [line = ''] = new TextDecoder()
    .decode(Buffer.concat(start as Buffer[]))
    .trimStart()
    .split('\n');
  const header = parseJson(line) as Header | undefined;
  if (!header || !line.startsWith(`${LINE_PREFIXES.header}"${FORMAT}"`)) throw notAnExport;
  if (header.version > FORMAT_VERSION) {
    throw new ArchiveError(
      'export_too_new',
      `${file} has format ${header.version}, and this Belay reads up to ${FORMAT_VERSION}. Upgrade Belay.`,
    );
  }
  if (!RUN_ID.test(header.runId)) throw notAnExport;
  return header;
}

/** The file in pieces that end where a line does. */
async function* piecesOf(file: string): AsyncGenerator<Buffer> {
  let rest: Buffer[] = [];
  let restBytes = 0;
  for await (const read of createReadStream(file, { highWaterMark: 2 ** 18 }) as AsyncIterable<Buffer>) {
    const end = read.lastIndexOf('\n') + 1;
    if (end > 0) {
      yield Buffer.concat([...rest, read.subarray(0, end)]);
      [rest, restBytes] = [[], 0];
    }
    rest.push(read.subarray(end));
    if ((restBytes += read.length - end) > LINE_BYTES_MAX)
      throw damaged(file, 'has a line longer than any that Belay writes');
  }
  yield Buffer.concat(rest);
}

/** The lines that are not blank. Trimming also removes a BOM and the CR of a CRLF. */
function linesIn(piece: Buffer): string[] {
  return piece
    .toString()
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
}

async function* linesBeginning(file: string, begins: string): AsyncGenerator<string> {
  for await (const piece of piecesOf(file)) {
    if (piece.includes(begins)) yield* linesIn(piece).filter((line) => line.startsWith(begins));
  }
}
