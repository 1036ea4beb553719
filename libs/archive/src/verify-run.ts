import { describeError, errorCode } from '#platform/errors';
import { breachBy } from '#domain/projections/rule-breaches';
import { Refusal } from '#domain/refusals';
import { decodeEvent } from '#domain/run/model/envelope';
import { replay } from '#domain/run/evolve/evolve';
import type { Run } from '#domain/run/model/state';
import { type ChainEnd, GENESIS_HASH, JournalDamaged, link, type StoredEvent } from '#journal';
import { sealedBy } from '#journal/seal';
import type { Archive } from './archive.js';
import { lastSeqInLedger } from './ledger-entries.js';
import { failsItsHash, RecordingIndex } from '#domain/projections/recording-index';

export interface Problem {
  /** The first event that cannot be trusted. */
  readonly seq: number;
  readonly code: string;
  readonly message: string;
}

export interface Report {
  readonly runId: string;
  readonly ok: boolean;
  /** How many were found sound. */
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
  /** With `required`, the run must be sealed by it. Otherwise it is only recognised. */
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
  const walk = new Walk(archive.runId, expected.head);
  const ledger = await lastSeqInLedger(archive).catch((error: unknown) => describeError(unlessRefused(error)));
  const problem =
    (await walkAll(archive, walk, progress)) ?? unmetExpectation(walk, expected) ?? signOfACut(archive, walk, ledger);
  const problems = problem ? [problem] : [];
  const notes: string[] = [];
  const { head, sealKey } = walk;
  if (problems.length === 0 && sealKey === null)
    notes.push('The run has no seal: it has not ended, or its tail was cut. Only --key or --head shows a careful cut.');

  let recordings = 0;
  for (const facts of walk.recordings.all) {
    const { seq, sha256, cut } = facts;
    const { name } = facts.recording;
    const bytes = await archive.recording(name).catch((error: unknown) => (unlessRefused(error), 'missing' as const));
    if (cut === 'capped') notes.push(`Recording ${name} reached its size cap, and holds nothing after that.`);
    if (cut === 'failed') notes.push(`Recording ${name} failed, so it is not whole and has no hash.`);
    else if (sha256 === undefined) notes.push(`Recording ${name} was not finished, so it has no hash.`);
    else if (bytes === 'expired') notes.push(`Recording ${name} has expired, so it was not checked.`);
    else if (bytes === 'missing')
      problems.push({ seq, code: 'recording_missing', message: `Recording ${name} is missing.` });
    else if (!failsItsHash(bytes, facts)) recordings++;
    else problems.push({ seq, code: 'recording_changed', message: `Recording ${name} is not the one that was made.` });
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

/** A service that does not answer, or a format that is too new, says nothing against the run. */
function unlessRefused(error: unknown): unknown {
  if (error instanceof Refusal) throw error;
  return error;
}

async function walkAll(archive: Archive, walk: Walk, progress: (events: number) => void): Promise<Problem | undefined> {
  try {
    for await (const page of archive.events()) {
      for (const stored of page) {
        const problem = walk.take(stored);
        if (problem) return { seq: walk.head.seq + 1, ...problem };
      }
      progress(walk.head.seq);
    }
    return undefined;
  } catch (error) {
    const seq = walk.head.seq + 1;
    unlessRefused(error);
    if (error instanceof JournalDamaged)
      return { seq, code: error.code, message: `The events from ${seq} on are missing or unreadable.` };
    const code = errorCode(error) === 'export_damaged' ? 'export_damaged' : 'event_unreadable';
    return { seq, code, message: describeError(error) };
  }
}

function unmetExpectation({ head, sealKey }: Walk, { key, head: kept }: Expectations): Problem | undefined {
  const seq = head.seq + 1;
  if (kept && kept.seq > head.seq)
    return { seq, code: 'tail_cut', message: `The run once had ${kept.seq} events, and now has ${head.seq}.` };
  if (!key || key.required === 'never' || key.value === sealKey) return undefined;
  if (sealKey !== null)
    return { seq: head.seq, code: 'wrong_key', message: `The run is sealed by ${sealKey}, not by ${key.value}.` };
  if (key.required !== 'always') return undefined;
  return { seq, code: 'not_sealed', message: 'The run has no seal: it has not ended, or its tail was cut.' };
}

/** What a careless cut leaves behind. `ledger` is the last event that the ledger knows of, or why it cannot be read. */
function signOfACut({ closed }: Archive, { head, sealKey }: Walk, ledger: number | string): Problem | undefined {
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

/** The checks that each event must pass, given those before it. */
class Walk {
  head: ChainEnd = { seq: 0, hash: GENESIS_HASH };
  sealKey: string | null = null;
  readonly recordings = new RecordingIndex();
  private run: Run | undefined;

  constructor(
    private readonly runId: string,
    private readonly kept: ChainEnd | undefined,
  ) {}

  take(stored: StoredEvent): Omit<Problem, 'seq'> | undefined {
    const seq = this.head.seq + 1;
    if (stored.seq !== seq)
      return { code: 'journal_gap', message: `Event ${stored.seq} stands where event ${seq} should.` };
    if (stored.hash !== link(this.head.hash, stored.body))
      return { code: 'journal_broken_link', message: `Event ${seq} does not match its hash.` };
    if (this.kept?.seq === seq && this.kept.hash !== stored.hash) {
      return { code: 'head_differs', message: `The chain up to event ${seq} is not the one whose head was kept.` };
    }
    const event = decodeEvent(stored);
    if (event.seq !== seq || event.runId !== this.runId)
      return { code: 'event_misplaced', message: `Event ${seq} belongs elsewhere.` };
    const rule = breachBy(event, this.run);
    if (rule) return { code: 'rule_broken', message: `Event ${seq} (${event.type}) breaks the rule that ${rule}.` };
    this.run = replay(this.run, event);

    if (this.run.endedAt !== null) {
      const key = sealedBy(stored.body, this.head.hash);
      if (key === undefined)
        return { code: 'seal_broken', message: `Event ${seq} should be sealed, and has no true seal.` };
      this.sealKey = key;
    }
    this.recordings.take(event);
    this.head = { seq, hash: stored.hash };
    return undefined;
  }
}
