export type Rows = readonly string[];

export const isBlank = (row: string): boolean => row.trim() === '';

export function trimBlank(rows: Rows): Rows {
  const first = rows.findIndex((row) => !isBlank(row));
  return first < 0 ? [] : rows.slice(first, rows.findLastIndex((row) => !isBlank(row)) + 1);
}

/** Prose as one line, so that it matches however the width broke it. */
export function flow(rows: Rows): string {
  return rows.join(' ').replace(/\s+/g, ' ').trim();
}

/** The rows after the last blank one. */
export function lastParagraph(rows: Rows): Rows {
  const trimmed = trimBlank(rows);
  return trimmed.slice(trimmed.findLastIndex(isBlank) + 1);
}

export interface Box {
  /** The rows inside, without the border and its one column of padding. */
  readonly rows: Rows;
  /** False when the top border is off the screen. */
  readonly whole: boolean;
  readonly above: Rows;
  readonly below: Rows;
}

/**
 * The lowest rounded box whose left edge is within `indentMax` columns. It is followed upwards in that one column,
 * where text inside it cannot reach, so its content cannot pass for its border.
 */
export function lastBox(rows: Rows, indentMax: number): Box | undefined {
  const bottom = rows.findLastIndex((row) => /^ *╰─+╯$/.test(row) && row.indexOf('╰') <= indentMax);
  const edge = rows[bottom]?.indexOf('╰');
  if (edge === undefined) return undefined;
  const top = rows.slice(0, bottom).findLastIndex((row) => row[edge] !== '│');
  return {
    rows: rows.slice(top + 1, bottom).map((row) => row.slice(edge + 2).replace(/ *│?$/, '')),
    whole: rows[top]?.[edge] === '╭',
    above: rows.slice(0, Math.max(top, 0)),
    below: rows.slice(bottom + 1),
  };
}

/** A horizontal line. Agents indent what a model or a tool wrote, so one in column 0 is the agent's own. */
export const isRule = (row: string): boolean => /^─{8}/.test(row);

/** The row at which an input box between the last two horizontal lines starts, or -1. */
export function ruledInputBox(rows: Rows): number {
  const bottom = rows.findLastIndex(isRule);
  const top = rows.slice(0, Math.max(bottom, 0)).findLastIndex(isRule);
  return top >= 0 && /^[❯>!*](?:\s|$)/.test(rows[top + 1] ?? '') ? top : -1;
}
