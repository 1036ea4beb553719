import { displayLine } from '#domain/redaction/display';
import { describeError } from '#platform/errors';
import { printNotice } from './print.js';

/** One bad run must not keep a command from all the others. */
export function printSkipped(runId: string, error: unknown): void {
  printNotice(displayLine(`Skipped run ${runId}. ${describeError(error)}`, 600));
}
