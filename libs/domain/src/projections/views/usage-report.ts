import type { ModelUsage, UsageGroup } from '../../run/model/usage.js';
import { usageView, type UsageView } from './usage-view.js';

/** What one process spent on one model within a minute. */
export interface UsageEntry {
  readonly runId: string;
  /** Who started the run. */
  readonly person: string;
  readonly agentId: string;
  /** When the first of it was reported. */
  readonly at: number;
  /** For an agent that has reported nothing, whether it is one that calls a model. */
  readonly spent: ModelUsage | 'unmeasured' | 'no_model';
}

/** Every time zone's day begins at a multiple of this. */
const QUARTER_HOUR_MS = 900_000;

/** One group. Of the fields that name it, it has the one that it was grouped by. */
export interface UsageRow extends UsageView {
  readonly runId?: string;
  readonly agentId?: string;
  /** Null for the agents that reported nothing. */
  readonly model?: string | null;
  /** Who started the runs. */
  readonly person?: string;
  /** Such as `2030-01-31`. */
  readonly day?: string;
}

export interface UsageReport {
  /** Runs and days come newest first, and any other groups by their tokens. */
  readonly rows: readonly UsageRow[];
  readonly total: UsageView;
}

export interface UsageSelection {
  readonly by: UsageGroup;
  /** ISO 8601 times. `until` is the first that is left out. */
  readonly since?: string | undefined;
  readonly until?: string | undefined;
  /** The time zone of the days. By default UTC. */
  readonly zone?: string | undefined;
}

export function usageReport(entries: readonly UsageEntry[], { by, since, until, zone }: UsageSelection): UsageReport {
  const [from, to] = [since ? Date.parse(since) : -Infinity, until ? Date.parse(until) : Infinity];
  const chosen = entries.filter(({ at }) => at >= from && at < to).sort((one, other) => other.at - one.at);
  const keyOf = keysBy(by, zone);
  const groups = new Map<string | null, UsageEntry[]>();
  for (const entry of chosen) {
    const key = keyOf(entry);
    if (!groups.get(key)?.push(entry)) groups.set(key, [entry]);
  }
  const rows = [...groups].map(([key, group]): UsageRow => ({ [FIELDS[by]]: key, ...viewOf(group) }));
  if (by !== 'run' && by !== 'day') rows.sort((one, other) => (other.totalTokens ?? -1) - (one.totalTokens ?? -1));
  return { rows, total: viewOf(chosen) };
}

const FIELDS = { run: 'runId', agent: 'agentId', model: 'model', person: 'person', day: 'day' } as const;

function viewOf(entries: readonly UsageEntry[]): UsageView {
  const spent = entries.flatMap((entry) => (typeof entry.spent === 'string' ? [] : entry.spent));
  return usageView(spent, entries.filter((entry) => entry.spent === 'unmeasured').length);
}

function keysBy(by: UsageGroup, timeZone = 'UTC'): (entry: UsageEntry) => string | null {
  if (by === 'model') return ({ spent }) => (typeof spent === 'string' ? null : spent.model);
  if (by !== 'day') return (entry) => entry[FIELDS[by]];
  // Sweden writes its dates as ISO 8601 does.
  const dates = new Intl.DateTimeFormat('sv-SE', { timeZone });
  let last = { quarter: NaN, day: '' };
  return ({ at }) => {
    const quarter = Math.floor(at / QUARTER_HOUR_MS);
    if (quarter !== last.quarter) last = { quarter, day: dates.format(at) };
    return last.day;
  };
}
