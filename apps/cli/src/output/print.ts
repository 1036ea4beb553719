import { styleText } from 'node:util';

export type Colour = 'bold' | 'dim' | 'green' | 'red' | 'yellow';

export function paint(colour: Colour | undefined, text: string): string {
  return colour && process.stdout.isTTY && process.stdout.hasColors() ? styleText(colour, text) : text;
}

export function printLine(line: string): void {
  process.stdout.write(`${line}\n`);
}

export function printJson(item: object): void {
  printLine(JSON.stringify(item));
}

/** A message for a person. It goes to stderr, so that stdout holds only results. */
export function printNotice(message: string): void {
  process.stderr.write(`belay: ${message}\n`);
}

/** One result: as JSON, or else in words, which a hint on stderr may follow. */
export function printResult(json: boolean, result: object, inWords: string, hint?: string): void {
  if (json) return printJson(result);
  printLine(inWords);
  if (hint !== undefined) printNotice(hint);
}

/** Writes to stdout at its reader's pace. It adds no error listener, so a reader that leaves ends the command quietly. */
export function streamOut(text: string): Promise<void> {
  return new Promise((resolve) => {
    process.stdout.write(text, () => resolve());
  });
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
