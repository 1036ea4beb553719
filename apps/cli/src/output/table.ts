import { paint, printJson, printLine, printNotice } from './print.js';

/** Each column's heading, and how to get its cell from an item. */
export type Columns<Item> = Readonly<Record<string, (item: Item) => string>>;

/** Aligned lines for items that may come in several batches. A column only widens, since earlier rows are printed. */
export class Table<Item> {
  private readonly widths: number[] = [];

  constructor(private readonly columns: Columns<Item>) {}

  /** The headings come with the first item. */
  async lines(items: readonly Item[]): Promise<string[]> {
    const hasHeadings = this.widths.length === 0 && items.length > 0;
    const rows = items.map((item) => Object.values(this.columns).map((cell) => cell(item)));
    if (hasHeadings) rows.unshift(Object.keys(this.columns));
    const widthOf = await widthMeasure(rows.flat());
    for (const row of rows)
      row.forEach((cell, at) => (this.widths[at] = Math.max(this.widths[at] ?? 0, widthOf(cell))));
    return rows.map((row, index) => {
      const cells = row.map((cell, at) => cell + ' '.repeat((this.widths[at] ?? 0) - widthOf(cell)));
      const line = cells.join('  ').trimEnd();
      return hasHeadings && index === 0 ? paint('dim', line) : line;
    });
  }
}

/** Counts the columns that these texts take. Loading string-width would slow each start, and ASCII does not need it. */
export async function widthMeasure(texts: readonly string[]): Promise<(text: string) => number> {
  return texts.some((text) => /[^ -~]/.test(text)) ? (await import('string-width')).default : (text) => text.length;
}

export async function printTable<Item>(items: readonly Item[], columns: Columns<Item>): Promise<void> {
  for (const line of await new Table(columns).lines(items)) printLine(line);
}

/** A list as JSON Lines, or else as a table. An empty one prints the `none` notice in place of a table. */
export async function printList<Item extends object>(
  json: boolean,
  items: readonly Item[],
  none: string,
  columns: Columns<Item>,
): Promise<void> {
  if (json) items.forEach(printJson);
  else if (items.length === 0) printNotice(none);
  else await printTable(items, columns);
}
