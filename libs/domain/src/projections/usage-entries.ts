import type { Envelope } from '../run/model/envelope.js';
import { type Run, sessionOf } from '../run/model/state.js';
import type { ModelUsage } from '../run/model/usage.js';
import { addedBy, byModel, callsModel, usageOf } from '../run/usage/totals.js';
import type { Projection } from './projection.js';
import type { UsageEntry } from './views/usage-report.js';

const MINUTE_MS = 60_000;

type Measured = Omit<UsageEntry, 'spent'> & { readonly spent: ModelUsage };

/** A run's usage over time, in entries that add up to its totals. */
export class UsageEntries implements Projection {
  private readonly silent = new Map<string, UsageEntry>();
  /** By process and model, oldest first. */
  private readonly series = new Map<string, Measured[]>();

  get all(): UsageEntry[] {
    return [...this.silent.values(), ...[...this.series.values()].flat()];
  }

  handle({ type, data, at, runId }: Envelope, before: Run | undefined): void {
    if (!before || (type !== 'LaunchRequested' && type !== 'UsageReported')) return;
    const { agentId, process } = data;
    const session = sessionOf(before, agentId);
    if (!session) return;
    const entry = { runId, person: before.startedBy.name, agentId, at: Date.parse(at) };
    if (type === 'LaunchRequested') {
      const spent = callsModel(session) ? 'unmeasured' : 'no_model';
      if (usageOf(session).length === 0) this.silent.set(agentId, { ...entry, spent });
      return;
    }
    this.silent.delete(agentId);
    for (const spent of addedBy(data.models, session))
      this.add(JSON.stringify([agentId, process, spent.model]), { ...entry, spent });
  }

  private add(key: string, entry: Measured): void {
    let entries = this.series.get(key) ?? [];
    const isPriced = entry.spent.costMicros !== null;
    // The latest report says whether all that came before it has a cost.
    if (entries[0] && (entries[0].spent.costMicros !== null) !== isPriced)
      entries = entries.map((each) => ({ ...each, spent: { ...each.spent, costMicros: isPriced ? 0 : null } }));
    const last = entries.at(-1);
    const isSameMinute = last && Math.floor(last.at / MINUTE_MS) === Math.floor(entry.at / MINUTE_MS);
    const [spent] = isSameMinute ? byModel([last.spent, entry.spent]) : [];
    if (last && spent) entries[entries.length - 1] = { ...last, spent };
    else entries.push(entry);
    this.series.set(key, entries);
  }
}
