import { type Command, InvalidArgumentError } from 'commander';
import { SEARCH_CHARS_MAX } from '#domain/limits';
import { periodEdge } from './times.js';

export function withPeriod(command: Command): Command {
  return command
    .option('--since <time>', 'from a date, a time, `yesterday`, or a duration ago such as 24h', periodEdge('start'))
    .option('--until <time>', 'up to a time, or to the end of a day', periodEdge('end'));
}

/** An empty one is more likely an unset variable than a wish for everything. */
export function searchText(text: string): string {
  if (text.length > 0 && text.length <= SEARCH_CHARS_MAX) return text;
  throw new InvalidArgumentError(`It must have from 1 to ${SEARCH_CHARS_MAX} characters.`);
}
