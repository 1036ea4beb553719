import { type AuditEntry, TEXT_FIELDS } from '#domain/projections/audit/entry';
import { csvCell } from '#domain/redaction/csv';
import { displayLine } from '#domain/redaction/display';
import { Table } from '../../output/table.js';

/** Turns entries into lines. It is called for one batch after another, and the first gives the heading too. */
export type Format = (entries: readonly AuditEntry[]) => string[] | Promise<string[]>;

const CELL_CHARS_MAX = 40;
const ABOUT_CHARS_MAX = 120;

const COLUMNS: Readonly<Record<string, (entry: AuditEntry) => string | undefined>> = {
  TIME: ({ timestamp }) => timestamp?.replace(/\.\d+/, ''),
  RUN: (entry) => entry.run_id?.slice(0, 8),
  AGENT: (entry) => entry.agent_id,
  KIND: (entry) => entry.kind,
  DECISION: (entry) => entry.decision,
  ACTOR: ({ decision_by: by, operator }) => (by === 'human' && operator ? `${by} (${operator})` : by),
  RULE: (entry) => entry.rule,
  OUTCOME: (entry) => entry.outcome,
  REASON: (entry) => entry.reason,
  ABOUT: (entry) => entry.subject ?? entry.summary,
};

const CSV_FIELDS = ['schema_version', 'sequence', ...TEXT_FIELDS, 'journal_seq', 'sensitive', 'metadata'] as const;

/** JSON with the control characters above ASCII escaped too, since a terminal would obey them. */
export function jsonLine(item: object): string {
  return JSON.stringify(item).replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (character) =>
    character.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`),
  );
}

export function table(): Format {
  const columns = Object.entries(COLUMNS).map(([heading, read]) => {
    const charsMax = heading === 'ABOUT' ? ABOUT_CHARS_MAX : CELL_CHARS_MAX;
    return [heading, (entry: AuditEntry) => displayLine(read(entry) || '-', charsMax)] as const;
  });
  const printer = new Table(Object.fromEntries(columns));
  return (entries) => printer.lines(entries);
}

export function csv(): Format {
  let hasHeadings = false;
  return (entries) => {
    const lines = entries.map((entry) => CSV_FIELDS.map((field) => csvCell(entry[field])).join(','));
    if (!hasHeadings) lines.unshift(CSV_FIELDS.join(','));
    hasHeadings = true;
    return lines;
  };
}
