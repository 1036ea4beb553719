import { readCommand } from '../shell/read-command.js';
import { readingsOf } from './readings.js';
import type { Redactor } from './redactor.js';
import { masked, merged, type Span } from './spans.js';

/** Each check parses the command again. Only a misleading one needs more, and its further guesses stay visible. */
const CHECKS_MAX = 48;
const CHECKED_CHARS_MAX = 500_000;

export const redactCommand = (command: string, redactor: Redactor): string =>
  masked(command, secretsInCommand(command, redactor));

/**
 * What to hide of a shell command, so that all it runs stays visible. A value found by its label is only a guess,
 * and a command can be written to exploit that: in `echo "token=" ; rm x ; echo "y"` the apparent value is code.
 */
export function secretsInCommand(command: string, redactor: Redactor): Span[] {
  const { certain, guessed } = redactor.find(readingsOf(command));
  if (guessed.length === 0) return certain;

  const outline = (spans: readonly Span[]) => outlineOf(masked(command, spans, () => 'x'));
  const whole = outline(certain);
  if (whole === undefined) return [...certain, ...guessed.flatMap((span) => firstWordOf(command, span))];
  let hidden = certain;
  let checksLeft = Math.min(CHECKS_MAX, CHECKED_CHARS_MAX / command.length);
  const tryToHide = (spans: readonly Span[]): boolean => {
    const harmless = checksLeft-- > 0 && outline([...hidden, ...spans]) === whole;
    if (harmless) hidden = [...hidden, ...spans];
    return harmless;
  };
  const hideMostOf = (spans: readonly Span[]): void => {
    const [first] = spans;
    if (!first || tryToHide(spans) || checksLeft <= 0) return;
    if (spans.length > 1) {
      hideMostOf(spans.slice(0, spans.length >> 1));
      hideMostOf(spans.slice(spans.length >> 1));
      return;
    }
    tryToHide(firstWordOf(command, first));
  };
  hideMostOf(merged(guessed));
  return hidden;
}

function firstWordOf(command: string, { start, end }: Span): Span[] {
  const length = command.slice(start, end).search(/[\s;|&<>()'"]|$/);
  return length > 0 ? [{ start, end: start + length }] : [];
}

/** The programs that a command runs, how many words each gets, and the files that it writes, unless it is too large. */
function outlineOf(command: string): string | undefined {
  const steps = readCommand(command);
  if (steps.some((step) => step.type === 'unreadable' && step.reason === 'command_too_large')) return undefined;
  const named = steps.flatMap((step) => {
    if (step.type === 'run') return [step.words[0]?.text, step.words.length];
    return step.type === 'write' ? [step.target.text] : [];
  });
  return JSON.stringify(named);
}
