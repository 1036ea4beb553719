import { describeError, errorCode } from '#platform/errors';
import type { Projection } from '#domain/projections/projection';
import { ruleBreaches } from '#domain/projections/rule-breaches';
import { RecordingIndex } from '#domain/projections/recording-index';
import { SnapshotIndex } from '#domain/projections/snapshot-index';
import { Refusal } from '#domain/refusals';
import { decodeEvent, type Envelope } from '#domain/run/model/envelope';
import { beginsDelivery } from '#domain/run/model/ledger';
import { lostEventsInWords } from '#domain/troubles';
import type { Run } from '#domain/run/model/state';
import { type ChainEnd, GENESIS_HASH, JournalDamaged, link, type StoredEvent } from '#journal';
import { sealedBy } from '#journal/seal';
import type { Archive } from './archive.js';
import { checkedPatch, PATCH_PROBLEMS } from './changes.js';
import { runProjections } from './fold.js';
import { lastSeqInLedger } from './ledger-entries.js';
import { verifyRecording } from './verify-recording.js';

const PROGRESS_EVERY_EVENTS = 1000;

export interface Problem {
  /** The first event that cannot be trusted. */
  readonly seq: number;
  readonly code: string;
  readonly message: string;
}

export interface Report {
  readonly runId: string;
  readonly ok: boolean;
  /** How many events were found sound. */
  readonly events: number;
  readonly head: ChainEnd;
  /** The public key that signed the run up to its last event. */
  readonly sealedBy: string | null;
  /** Whether that key was one that the verifier already had. */
  readonly keyTrusted: boolean;
  readonly recordings: number;
  readonly problems: readonly Problem[];
  /** What was not checked, and why. */
  readonly notes: readonly string[];
}

export interface Expectations {
  /** A trusted public key. `required` says when it is a problem that the run is not sealed by it. */
  readonly key?: { readonly value: string; readonly required: 'always' | 'if_sealed' | 'never' } | undefined;
  /** A head that was published earlier, which the chain must still pass through. */
  readonly head?: ChainEnd | undefined;
}

/** Checks the chain, the sequence, the rules of supervision, the seals, the ledger and the recordings, in constant memory. */
export async function verifyRun(
  archive: Archive,
  expected: Expectations,
  progress: (events: number) => void,
): Promise<Report> {
  const ledger = await lastSeqInLedger(archive).catch((error: unknown) => describeError(unlessRefused(error)));
  const verifier = new EventVerifier(archive.runId, expected.head, ledger, progress);
  const index = new RecordingIndex();
  const snapshots = new SnapshotIndex();
  const problem =
    (await firstProblemIn(archive, verifier, index, snapshots)) ??
    unmetExpectation(verifier, expected) ??
    signOfTruncation(archive, verifier, ledger);
  const problems = problem ? [problem] : [];
  const notes: string[] = [];
  const { head, sealKey } = verifier;
  if (problems.length === 0 && sealKey === null)
    notes.push(
      'The run has no seal: it has not ended, or its tail was cut. Only --key or --head can detect a cut whose traces were removed.',
    );

  let recordings = 0;
  for (const indexed of index.all) {
    const found = await verifyRecording(archive, indexed);
    notes.push(...found.notes);
    if (found.problem) problems.push({ seq: indexed.seq, ...found.problem });
    if (found.isIntact) recordings++;
  }
  for (const [sha256, seq] of snapshots.patches) {
    const code = await checkedPatch(archive, sha256).catch(
      (error: unknown) => (unlessRefused(error), 'patch_missing' as const),
    );
    if (typeof code === 'string') problems.push({ seq, code, message: `Patch ${sha256} ${PATCH_PROBLEMS[code]}.` });
  }
  const keyTrusted = sealKey !== null && sealKey === expected.key?.value;
  if (sealKey !== null && !keyTrusted && problems.length === 0) {
    notes.push('The seal is by a key that is not known here, so the whole run could have been rewritten. Pass --key.');
  }
  return {
    runId: archive.runId,
    ok: problems.length === 0,
    events: head.seq,
    head,
    sealedBy: sealKey,
    keyTrusted,
    recordings,
    problems,
    notes,
  };
}

export function reportOfMissingRun(runId: string): Report {
  const message =
    'The data folder has files of this run, but the journal has none of its events, and it was not pruned. ' +
    'Restore a backup that has it, or move its ledger and recordings away.';
  const nothing = { events: 0, head: { seq: 0, hash: GENESIS_HASH }, sealedBy: null, keyTrusted: false, recordings: 0 };
  return { runId, ok: false, ...nothing, problems: [{ seq: 1, code: 'run_missing', message }], notes: [] };
}

/** Rethrows a refusal: a service that does not answer, or a format that is too new, does not show that the run is damaged. */
function unlessRefused(error: unknown): unknown {
  if (error instanceof Refusal) throw error;
  return error;
}

async function firstProblemIn(
  archive: Archive,
  verifier: EventVerifier,
  ...indexes: Projection[]
): Promise<Problem | undefined> {
  try {
    await runProjections({ pages: archive.events(), decode: verifier.decode }, [verifier, ...indexes]);
    return undefined;
  } catch (error) {
    const seq = verifier.head.seq + 1;
    if (error instanceof FailedCheck) return { seq, code: error.code, message: error.message };
    unlessRefused(error);
    if (error instanceof JournalDamaged)
      return { seq, code: error.code, message: `The events from ${seq} on are missing or unreadable.` };
    const code = errorCode(error) === 'export_damaged' ? 'export_damaged' : 'event_unreadable';
    return { seq, code, message: describeError(error) };
  }
}

function unmetExpectation({ head, sealKey }: EventVerifier, { key, head: kept }: Expectations): Problem | undefined {
  const seq = head.seq + 1;
  if (kept && kept.seq > head.seq)
    return { seq, code: 'tail_cut', message: `The run once had ${kept.seq} events, and now has ${head.seq}.` };
  if (!key || key.required === 'never' || key.value === sealKey) return undefined;
  if (sealKey !== null)
    return { seq: head.seq, code: 'wrong_key', message: `The run is sealed by ${sealKey}, not by ${key.value}.` };
  if (key.required !== 'always') return undefined;
  return { seq, code: 'not_sealed', message: 'The run has no seal: it has not ended, or its tail was cut.' };
}

/** The traces left by removing a run's last events. `ledger` is the last event that the ledger knows of, or why it cannot be read. */
function signOfTruncation(
  { closed }: Archive,
  { head, sealKey }: EventVerifier,
  ledger: number | string,
): Problem | undefined {
  const seq = head.seq + 1;
  if (head.seq === 0) return { seq, code: 'journal_gap', message: 'The run has no events.' };
  if (closed && sealKey === null)
    return { seq, code: 'not_sealed', message: 'The run is stored as ended, but its last event has no seal.' };
  if (typeof ledger === 'string') return { seq, code: 'ledger_unreadable', message: ledger };
  if (ledger <= head.seq) return undefined;
  return {
    seq,
    code: 'tail_cut',
    message: `The runner's ledger has a delivery from event ${ledger}, and the journal ends at ${head.seq}.`,
  };
}

class FailedCheck extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

/** The checks that each event must pass: `decode` has those before it is folded, and `handle` those after. */
class EventVerifier implements Projection {
  /** The last event that passed. */
  head: ChainEnd = { seq: 0, hash: GENESIS_HASH };
  sealKey: string | null = null;
  private body = '';

  constructor(
    private readonly runId: string,
    private readonly expectedHead: ChainEnd | undefined,
    private readonly lastSeqInLedger: number | string,
    private readonly progress: (events: number) => void,
  ) {}

  readonly decode = (stored: StoredEvent, before: Run | undefined): Envelope => {
    const seq = this.head.seq + 1;
    if (stored.seq !== seq)
      throw new FailedCheck('journal_gap', `Event ${seq} was expected, but event ${stored.seq} is in its place.`);
    if (stored.hash !== link(this.head.hash, stored.body))
      throw new FailedCheck('journal_broken_link', `Event ${seq} does not match its hash.`);
    if (this.expectedHead?.seq === seq && this.expectedHead.hash !== stored.hash)
      throw new FailedCheck('head_differs', `The hash of event ${seq} is not the one in the head that was given.`);
    const event = decodeEvent(stored);
    if (event.seq !== seq || event.runId !== this.runId)
      throw new FailedCheck('event_misplaced', `Event ${seq} belongs to another run, or to another place in this one.`);
    // A supervisor that knew nothing of a cut has filled the gap with other events.
    if (seq === this.lastSeqInLedger && !beginsDelivery(event))
      throw new FailedCheck(
        'tail_cut',
        `The runner's ledger has a delivery from event ${seq}, and that is now another event.`,
      );
    if (event.type === 'EventsLost') throw new FailedCheck('tail_cut', lostEventsInWords(event.data));
    const rule = ruleBreaches.handle(event, before);
    if (rule) throw new FailedCheck('rule_broken', `Event ${seq} (${event.type}) breaks the rule that ${rule}.`);
    this.body = stored.body;
    return event;
  };

  handle({ seq, hash }: Envelope, _before: Run | undefined, after: Run): void {
    if (after.endedAt !== null) {
      const key = sealedBy(this.body, this.head.hash);
      if (key === undefined)
        throw new FailedCheck('seal_broken', `Event ${seq} should be sealed, but its seal is missing or invalid.`);
      this.sealKey = key;
    }
    this.head = { seq, hash };
    if (seq % PROGRESS_EVERY_EVENTS === 0) this.progress(seq);
  }
}
