import { displayLine } from './display.js';

/** Excel's limit for a cell, less room for quotes and apostrophes. */
const CSV_CHARS_MAX = 32_000;

/**
 * A spreadsheet runs text that begins like a formula, and rounds an id that looks like a number, even in quotes. An
 * apostrophe stops both. Where the separator is a semicolon, a cell also begins after each of those.
 */
export function csvCell(value: string | number | boolean | object | undefined): string {
  if (typeof value !== 'string' && typeof value !== 'object') return `${value ?? ''}`;
  const text = displayLine(typeof value === 'string' ? value : JSON.stringify(value), CSV_CHARS_MAX)
    .replace(/(^|;)(?=[\s"]*[=+\-@＝＋－＠])/g, "$1'")
    .replace(/^(?=\s*[\d.][\d\s.,:/e%+-]*$)/i, "'");
  return `"${text.replaceAll('"', '""')}"`;
}
