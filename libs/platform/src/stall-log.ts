import type { Clock } from '#domain/clock';
import { describeError } from './errors.js';
import type { Log } from './log.js';

/** Longer than another service takes to restart. */
const WARN_AFTER_MS = 5000;

/** Logs the failures of work that is tried until it succeeds: quietly at first, and once aloud if they go on. */
export class StallLog {
  private since: number | undefined;
  private hasWarned = false;

  constructor(
    private readonly what: string,
    private readonly ports: { readonly clock: Clock; readonly log: Log },
  ) {}

  failed(error: unknown): void {
    const { clock, log } = this.ports;
    const fields = { error: describeError(error) };
    this.since ??= clock.now();
    if (this.hasWarned || clock.now() - this.since < WARN_AFTER_MS) return log.debug(`${this.what} failed`, fields);
    this.hasWarned = true;
    log.warn(`${this.what} keeps failing, and is tried until it works`, fields);
  }

  succeeded(): void {
    if (this.hasWarned) this.ports.log.info(`${this.what} works again`);
    this.since = undefined;
    this.hasWarned = false;
  }
}
