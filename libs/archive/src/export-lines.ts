import { StringDecoder } from 'node:string_decoder';
import { Refusal } from '#domain/refusals';
import { decodeEvent } from '#domain/run/model/envelope';
import { JournalDamaged, type StoredEvent } from '#journal';
import { COMPRESSED_SUFFIX } from '#terminal/recording/segment';
import { ignoringErrors } from '#platform/errors';
import type { Archive } from './archive.js';
import { checkedReader } from './checked-reader.js';
import {
  type EndLine,
  eventLine,
  FORMAT,
  FORMAT_VERSION,
  type Header,
  type PatchLine,
  type RecordingLine,
} from './export-format.js';
import { lastSeqInLedger, seqOfEntry } from './ledger-entries.js';

const PIECE_CHARS = 64 * 1024;

export interface ExportListener {
  wrote(what: 'events' | 'recordings', count: number): void;
  warn(message: string): void;
}

const line = (value: Header | PatchLine | RecordingLine | EndLine | { ledger: object }) => `${JSON.stringify(value)}\n`;

/** The events go out as they are stored, sound or not, so that a damaged run can be handed over as evidence too. */
export async function* exportLines(archive: Archive, listener: ExportListener): AsyncGenerator<string> {
  const { runId } = archive;
  yield line({ format: FORMAT, version: FORMAT_VERSION, runId, exportedAt: new Date().toISOString() });

  const ledgerSeq = await lastSeqInLedger(archive);
  const { events, last, recordings, patches, brokeOff, unsoundAt } = yield* eventLines(archive, listener);
  const lastSeq = last?.seq ?? 0;
  // The export must not look sounder than the store that it came from.
  const cut = brokeOff || ledgerSeq > lastSeq || (archive.closed && !last?.body.includes(',"seal":{'));
  const damagedAt = unsoundAt ?? (cut ? lastSeq + 1 : undefined);
  if (damagedAt !== undefined)
    listener.warn(
      `Run ${runId} is damaged at event ${damagedAt}. The export holds what is there, and will not verify.`,
    );

  // A live run's ledger may have gained entries for events that were appended after the export read them.
  for await (const ledger of archive.ledger()) if (seqOfEntry(ledger) <= lastSeq) yield line({ ledger });
  for (const patch of patches) yield* patchLines(archive, patch, listener);
  for (const recording of recordings) yield* recordingLines(archive, recording, listener);
  yield line({ end: { events, ...(cut && { cut }) } });
}

interface Exported {
  events: number;
  last?: StoredEvent;
  readonly recordings: string[];
  readonly patches: Set<string>;
  brokeOff: boolean;
  unsoundAt?: number;
}

async function* eventLines(archive: Archive, listener: ExportListener): AsyncGenerator<string, Exported> {
  const exported: Exported = { events: 0, recordings: [], patches: new Set(), brokeOff: false };
  const check = checkedReader(archive.runId);
  try {
    for await (const page of archive.events()) {
      for (const stored of page) {
        exported.events++;
        exported.last = stored;
        if (exported.unsoundAt === undefined && isDamage(() => check(stored))) exported.unsoundAt = exported.events;
        const name = recordingStartedBy(stored);
        if (name !== undefined) exported.recordings.push(name);
        const patch = patchNamedBy(stored);
        if (patch !== undefined) exported.patches.add(patch);
      }
      yield page.map((stored) => `${eventLine(stored)}\n`).join('');
      listener.wrote('events', page.length);
    }
  } catch (error) {
    if (!(error instanceof JournalDamaged)) throw error;
    exported.brokeOff = true;
  }
  return exported;
}

/** An event from a newer Belay is not damage. The export is refused then, since it could miss files that the event names. */
function isDamage(check: () => unknown): boolean {
  try {
    check();
    return false;
  } catch (error) {
    if (error instanceof Refusal) throw error;
    return true;
  }
}

function recordingStartedBy(stored: StoredEvent): string | undefined {
  if (!stored.body.includes('"type":"ProcessStarted"')) return undefined;
  try {
    const { type, data } = decodeEvent(stored);
    return type === 'ProcessStarted' ? data.recording?.name : undefined;
  } catch {
    return undefined;
  }
}

function patchNamedBy(stored: StoredEvent): string | undefined {
  const event = stored.body.includes('"type":"SnapshotTaken"') ? ignoringErrors(() => decodeEvent(stored)) : undefined;
  return event?.type === 'SnapshotTaken' ? event.data.patch?.sha256 : undefined;
}

async function* patchLines(archive: Archive, patch: string, listener: ExportListener): AsyncGenerator<string> {
  const text = (await archive.patch(patch))?.toString() ?? '';
  if (text === '') listener.warn(`Patch ${patch} is missing, so the export lacks it.`);
  for (let at = 0; at < text.length; at += PIECE_CHARS) yield line({ patch, text: text.slice(at, at + PIECE_CHARS) });
}

async function* recordingLines(archive: Archive, recording: string, listener: ExportListener): AsyncGenerator<string> {
  const content = await archive.recording(recording, 0);
  if (content === 'expired') yield line({ recording, expired: true });
  if (typeof content === 'string') {
    listener.warn(`Recording ${recording} is ${content}, so the export lacks it.`);
    return;
  }
  const decoder = new StringDecoder();
  let from = 0;
  for await (const piece of content) {
    const isCompressed = recording.endsWith(COMPRESSED_SUFFIX);
    yield line({
      recording,
      ...(isCompressed ? { from, base64: piece.toString('base64') } : { text: decoder.write(piece) }),
    });
    from += piece.length;
  }
  listener.wrote('recordings', 1);
}
