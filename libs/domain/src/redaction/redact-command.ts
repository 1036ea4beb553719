import { readCommand } from '../policy/shell/read-command.js';
import type { Redactor } from './redactor.js';
import { masked, merged, type Span } from './spans.js';

/** Each check parses the command again. Past this many, every guess is cut down to one word instead. */
const CHECKS_MAX = 32;

/**
 * Redacts a shell command without hiding anything that it runs. A shape is only a guess, and the author of a command
 * can bait it: in `echo "token=" ; rm x ; echo "y"` the apparent value is code.
 */
export function redactCommand(command: string, redactor: Redactor): string {
  const { known, shaped } = redactor.find(command);
  if (shaped.length === 0) return masked(command, known);

  const outline = (spans: readonly Span[]) => outlineOf(masked(command, [...known, ...spans], () => 'x'));
  const whole = outline([]);
  const guesses = merged(shaped);
  if (outline(guesses) === whole) return masked(command, [...known, ...guesses]);

  const kept = guesses.flatMap((span, at) => {
    const firstWord = {
      start: span.start,
      end: span.start + command.slice(span.start, span.end).search(/[\s;|&<>()'"]|$/),
    };
    const tries = at < CHECKS_MAX ? [span, firstWord] : [firstWord];
    return tries.find((each) => each.end > each.start && (at >= CHECKS_MAX || outline([each]) === whole)) ?? [];
  });
  return masked(command, [...known, ...kept]);
}

/** The programs that a command runs and the files that it writes. */
function outlineOf(command: string): string {
  const named = readCommand(command).map((step) =>
    step.type === 'run' ? step.words[0]?.text : step.type === 'write' ? step.target.text : undefined,
  );
  return JSON.stringify(named.filter((name) => name !== undefined));
}
