import { displayLine } from '../../redaction/display.js';

const LINES = 6;
const LINE_CHARS = 300;

export interface LastWords {
  readonly taskId: string;
  /** Safe to show. The first is an ellipsis if the output has more. */
  readonly lines: readonly string[];
}

export function lastWordsIn(output: string): string[] {
  const lines = output.split('\n').filter((line) => line.trim() !== '');
  const last = lines.slice(-LINES).map((line) => displayLine(line.replaceAll('\t', '  ').trimEnd(), LINE_CHARS));
  return lines.length > LINES ? ['…', ...last] : last;
}
