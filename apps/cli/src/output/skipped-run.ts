import { displayLine } from '#domain/redaction/display';
import { describeError } from '#platform/errors';
import { printNotice } from './print.js';

/** For a command over all runs, which goes on past one that it cannot read. */
export function printSkipped(runId: string, error: unknown): void {
  printNotice(displayLine(`Skipped run ${runId}. ${describeError(error)}`, 600));
}
