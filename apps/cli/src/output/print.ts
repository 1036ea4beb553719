import { styleText } from 'node:util';

export type Colour = 'bold' | 'dim' | 'green' | 'red' | 'yellow';

export function paint(colour: Colour, text: string): string {
  return process.stdout.isTTY && process.stdout.hasColors() ? styleText(colour, text) : text;
}

export function printLine(line: string): void {
  process.stdout.write(`${line}\n`);
}

export function printJson(item: object): void {
  printLine(JSON.stringify(item));
}

/** A message for a person. It goes to stderr, which leaves stdout to results. */
export function printNotice(message: string): void {
  process.stderr.write(`belay: ${message}\n`);
}

/** One result: as JSON, or else in words. */
export function printResult(json: boolean, result: object, inWords: string): void {
  if (json) printJson(result);
  else printLine(inWords);
}

export type Columns<Item> = Readonly<Record<string, (item: Item) => string>>;

/** A list: as JSON Lines, or else as a table or the words for an empty one. */
export function printList<Item extends object>(
  json: boolean,
  items: readonly Item[],
  none: string,
  columns: Columns<Item>,
): void {
  if (json) items.forEach(printJson);
  else if (items.length === 0) printNotice(none);
  else printTable(items, columns);
}

export function printTable<Item>(items: readonly Item[], columns: Columns<Item>): void {
  const rows = [Object.keys(columns), ...items.map((item) => Object.values(columns).map((cell) => cell(item)))];
  const widths = Object.keys(columns).map((_, at) => Math.max(...rows.map((row) => row[at]?.length ?? 0)));
  for (const [index, row] of rows.entries()) {
    const line = row
      .map((cell, at) => cell.padEnd(widths[at] ?? 0))
      .join('  ')
      .trimEnd();
    printLine(index === 0 ? paint('dim', line) : line);
  }
}

export function ago(time: string): string {
  const seconds = Math.max(0, Math.round((Date.now() - Date.parse(time)) / 1000));
  const units = [
    [86_400, 'd'],
    [3600, 'h'],
    [60, 'm'],
  ] as const;
  const [size, unit] = units.find(([atLeast]) => seconds >= atLeast) ?? [1, 's'];
  return `${Math.floor(seconds / size)}${unit} ago`;
}
