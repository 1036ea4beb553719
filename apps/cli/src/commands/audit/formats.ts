import { type AuditEntry, TEXT_FIELDS } from '#domain/projections/audit/entry';
import { displayLine } from '#domain/redaction/display';
import { Table } from '../../output/table.js';

/** Turns entries into lines. It is called for one batch after another, and the first gives the heading too. */
export type Format = (entries: readonly AuditEntry[]) => string[] | Promise<string[]>;

const CELL_CHARS_MAX = 40;
const ABOUT_CHARS_MAX = 120;
/** Excel's limit for a cell, less room for quotes and apostrophes. */
const CSV_CHARS_MAX = 32_000;

const COLUMNS: Readonly<Record<string, (entry: AuditEntry) => string | undefined>> = {
  TIME: ({ timestamp }) => timestamp?.replace(/\.\d+/, ''),
  RUN: (entry) => entry.run_id?.slice(0, 8),
  AGENT: (entry) => entry.agent_id,
  KIND: (entry) => entry.kind,
  DECISION: (entry) => entry.decision,
  ACTOR: ({ decision_by: by, operator }) => (by === 'human' && operator ? `${by} (${operator})` : by),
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

/**
 * A spreadsheet runs text that begins like a formula, and rounds an id that looks like a number, even in quotes. An
 * apostrophe stops both. Where the separator is a semicolon, a cell also begins after each of those.
 */
function csvCell(value: AuditEntry[keyof AuditEntry]): string {
  if (typeof value !== 'string' && typeof value !== 'object') return `${value ?? ''}`;
  const text = displayLine(typeof value === 'string' ? value : JSON.stringify(value), CSV_CHARS_MAX)
    .replace(/(^|;)(?=[\s"]*[=+\-@＝＋－＠])/g, "$1'")
    .replace(/^(?=\s*[\d.][\d\s.,:/e%+-]*$)/i, "'");
  return `"${text.replaceAll('"', '""')}"`;
}
