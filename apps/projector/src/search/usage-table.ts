import type { FoundUsage, IndexGaps, UsageQuery } from '#contracts/messages/search';
import { UsageEntries } from '#domain/projections/usage-entries';
import { usageReport, type UsageEntry } from '#domain/projections/views/usage-report';
import type { Connection } from '#journal/sqlite/connection';
import type { IndexTable } from './index-table.js';

export const usageTable: IndexTable = {
  schema: `
    CREATE TABLE usage (
      run INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE, last_at INTEGER NOT NULL, entries TEXT NOT NULL
    )`,

  writer() {
    const usage = new UsageEntries();
    let seq = 0;
    return {
      handle(event, before) {
        usage.handle(event, before);
        seq = event.seq;
      },
      save(db, run, savedSeq) {
        const entries = seq > savedSeq ? usage.all.filter(({ spent }) => spent !== 'no_model') : [];
        if (entries.length === 0) return;
        const row = [run, entries.reduce((last, { at }) => Math.max(last, at), 0), JSON.stringify(entries)];
        db.prepare<typeof row>('INSERT OR REPLACE INTO usage VALUES (?, ?, ?)').run(...row);
      },
    };
  },
};

export function searchUsage(db: Connection, query: UsageQuery): Omit<FoundUsage, keyof IndexGaps> {
  const { by = 'run', since, from, limit } = query;
  const entries = db
    .prepare<[number], { entries: string }>('SELECT entries FROM usage WHERE last_at >= ? ORDER BY run')
    .all(since ? Date.parse(since) : 0)
    .flatMap((row) => JSON.parse(row.entries) as UsageEntry[]);
  const { rows, total } = usageReport(entries, { ...query, by });
  return { rows: rows.slice(from, from + limit), total, more: rows.length > from + limit };
}
