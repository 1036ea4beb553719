import { type AuditEntry, TEXT_FIELDS } from '#domain/projections/audit/entry';
import { displayLine } from '#domain/redaction/display';
import { paint } from '../../output/print.js';

/** Turns entries into lines. It is called for one batch after another, and the first gives the heading too. */
export type Format = (entries: readonly AuditEntry[]) => string[];

const CELL_CHARS_MAX = 40;
const ABOUT_CHARS_MAX = 120;
/** Excel's limit for a cell, less room for what is added. */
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

/** JSON leaves raw the controls above ASCII, which a terminal obeys too. The escapes mean the same to a parser. */
export function jsonLine(item: object): string {
  return JSON.stringify(item).replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (character) =>
    character.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`),
  );
}

/** A column only ever widens, since the rows before have been printed. */
export function table(): Format {
  const headings = Object.keys(COLUMNS);
  const widths = headings.map(({ length }) => length);
  const line = (cells: readonly string[]) =>
    cells
      .map((cell, at) => cell.padEnd(widths[at] ?? 0))
      .join('  ')
      .trimEnd();
  let headed = false;
  return (entries) => {
    const rows = entries.map((entry) =>
      Object.entries(COLUMNS).map(([heading, read]) =>
        displayLine(read(entry) || '-', heading === 'ABOUT' ? ABOUT_CHARS_MAX : CELL_CHARS_MAX),
      ),
    );
    for (const row of rows) row.forEach((cell, at) => (widths[at] = Math.max(widths[at] ?? 0, cell.length)));
    const lines = rows.map(line);
    if (!headed && rows.length > 0) lines.unshift(paint('dim', line(headings)));
    headed ||= rows.length > 0;
    return lines;
  };
}

export function csv(): Format {
  let headed = false;
  return (entries) => {
    const lines = entries.map((entry) => CSV_FIELDS.map((field) => csvCell(entry[field])).join(','));
    if (!headed) lines.unshift(CSV_FIELDS.join(','));
    headed = true;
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
