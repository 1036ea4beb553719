import { type AuditEntry, instantOf } from './entry.js';

/** The field that each count groups by. As in Relayer every entry counts, so one answer is counted several times. */
export const COUNTED_FIELDS = {
  agent_counts: 'agent_id',
  kind_counts: 'kind',
  decisions_count: 'decision',
  actors_count: 'decision_by',
  outcomes_count: 'outcome',
} as const;

export type EntryCounts = Readonly<Record<keyof typeof COUNTED_FIELDS, Readonly<Record<string, number>>>> & {
  readonly total_entries: number;
  readonly runs_count: number;
  readonly sessions_count: number;
  readonly sensitive_count: number;
  readonly first_timestamp: string | null;
  readonly last_timestamp: string | null;
};

interface TimedEntry {
  readonly instant: bigint;
  readonly entry: AuditEntry;
}

/** Counts entries for `belay audit stats`. Its memory grows with the number of runs and agents, not of entries. */
export class EntryCounter {
  private entries = 0;
  private sensitive = 0;
  private first: TimedEntry | undefined;
  private last: TimedEntry | undefined;
  private readonly counts = new Map(
    (['run_id', 'session_id', ...Object.values(COUNTED_FIELDS)] as const).map((field) => [
      field,
      new Map<string, number>(),
    ]),
  );

  add(entry: AuditEntry): void {
    this.entries++;
    if (entry.sensitive) this.sensitive++;
    for (const [field, counts] of this.counts) {
      const value = entry[field];
      if (value) counts.set(value, (counts.get(value) ?? 0) + 1);
    }
    const instant = instantOf(entry);
    if (instant === undefined) return;
    if (!this.first || instant < this.first.instant) this.first = { instant, entry };
    if (!this.last || instant >= this.last.instant) this.last = { instant, entry };
  }

  get stats(): EntryCounts {
    const countsOf = (name: keyof typeof COUNTED_FIELDS) =>
      Object.fromEntries(this.counts.get(COUNTED_FIELDS[name]) ?? []);
    return {
      total_entries: this.entries,
      runs_count: this.counts.get('run_id')?.size ?? 0,
      sessions_count: this.counts.get('session_id')?.size ?? 0,
      agent_counts: countsOf('agent_counts'),
      kind_counts: countsOf('kind_counts'),
      decisions_count: countsOf('decisions_count'),
      actors_count: countsOf('actors_count'),
      outcomes_count: countsOf('outcomes_count'),
      sensitive_count: this.sensitive,
      first_timestamp: this.first?.entry.timestamp ?? null,
      last_timestamp: this.last?.entry.timestamp ?? null,
    };
  }
}
