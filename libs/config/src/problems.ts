import { closest } from 'fastest-levenshtein';
import { displayLine } from '#domain/redaction/display';
import { Redactor } from '#domain/redaction/redactor';
import { ConfigError } from './config-error.js';

const SHOWN_MAX = 10;

export type KeyPath = readonly PropertyKey[];

const spell = (path: KeyPath): string =>
  path.map((key, at) => (typeof key === 'number' ? `[${key}]` : `${at > 0 ? '.' : ''}${String(key)}`)).join('');

/** The valid name that a mistyped one most likely stands for. */
export function nearest(given: string, valid: readonly string[]): string {
  const start = given.slice(0, 64);
  const related = valid.filter((name) => start.length > 3 && (name.includes(start) || start.includes(name)));
  return closest(start, related.length > 0 ? related : valid);
}

/** What is wrong with one file, each thing with its line. */
export class Problems {
  private readonly lines = new Map<string, number>();
  private readonly found: { path: KeyPath; message: string; line: number }[] = [];

  constructor(
    private readonly file: string,
    private readonly code?: ConfigError['code'],
  ) {}

  locate(path: KeyPath, line: number): void {
    this.lines.set(spell(path), line);
  }

  /** A key that is missing is reported at the line of what should hold it. */
  lineOf(path: KeyPath): number {
    return this.lines.get(spell(path)) ?? (path.length > 0 ? this.lineOf(path.slice(0, -1)) : 1);
  }

  add(path: KeyPath, message: string, line = this.lineOf(path)): void {
    this.found.push({ path, message, line });
  }

  /** A message may quote the file, which can hold secrets or come from a stranger's repository. */
  describe(path: KeyPath, message: string, line = this.lineOf(path)): string {
    const shown = [spell(path), message].filter(Boolean).map((text) => displayLine(new Redactor([]).redact(text), 400));
    return `${this.file}:${line}: ${shown.join(' ')}`;
  }

  error(): ConfigError {
    const shown = this.found
      .toSorted((a, b) => a.line - b.line)
      .slice(0, SHOWN_MAX)
      .map(({ path, message, line }) => this.describe(path, message, line));
    if (this.found.length > SHOWN_MAX) shown.push(`… and ${this.found.length - SHOWN_MAX} more`);
    return new ConfigError(shown.join('\n'), this.code);
  }

  throwIfAny(): void {
    if (this.found.length > 0) throw this.error();
  }
}
