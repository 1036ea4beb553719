import { displayLine } from '#domain/redaction/display';
import { describeError } from '#platform/errors';
import { tell } from './print.js';

/** One bad run must not keep a command from all the others. */
export function tellSkipped(runId: string, error: unknown): void {
  tell(displayLine(`Skipped run ${runId}. ${describeError(error)}`, 600));
}
