import { RE2JS } from 're2js';
import { z } from 'zod';
import { LABEL } from '#contracts/messages/runner-ids';
import { DURATION, parseDuration } from './duration.js';

/** A timer holds no more than 2^31 ms, which is a little over this. */
const DURATION_MS_MAX = 24 * 24 * 3_600_000;

/** Exactly as written, spaces included. */
export const verbatim = z.string().refine((value) => !value.includes('\0'), 'may not hold a NUL character');
export const notBlank = verbatim.refine((value) => value.trim() !== '', 'may not be blank');
export const text = notBlank.trim();
export const count = z.int().min(0);

export const label = text.regex(LABEL, 'may hold only letters, digits and _.:=/-');
export const variables = z.record(z.string().regex(/^[A-Za-z_]\w*$/, 'is not a name for a variable'), verbatim);

export const listOf = <T extends z.ZodType>(item: T) => z.array(item).min(1, 'may not be an empty list');

/** A string that passes a check which gives its own message. */
export const checked = (base: z.ZodString, problemOf: (value: string) => string | undefined) =>
  base.superRefine((value, context) => {
    const message = problemOf(value);
    if (message !== undefined) context.addIssue({ code: 'custom', message });
  });

export function problemOf(what: string, compile: () => unknown): string | undefined {
  try {
    compile();
    return undefined;
  } catch (error) {
    return `is not a valid ${what}: ${(error as Error).message.replace('error parsing regexp: ', '')}`;
  }
}

/** A regex is compiled in one go on the thread that answers, and every one of a file is kept in memory for its run. */
const INSTRUCTIONS_MAX = { each: 20_000, file: 250_000 };
let instructionsLeft = INSTRUCTIONS_MAX.file;

/** Call before each file is checked. */
export function resetRegexAllowance(): void {
  instructionsLeft = INSTRUCTIONS_MAX.file;
}

export const regex = checked(notBlank.max(4096), (pattern) => {
  // The file is refused already, and compiling the rest would only delay that.
  if (instructionsLeft < 0) return undefined;
  let size = 0;
  const problem = problemOf('RE2 expression', () => (size = RE2JS.compile(pattern).programSize()));
  const advice = 'A counted repeat such as {500} takes that many times its part, so write + or * instead';
  if ((instructionsLeft -= size) < 0)
    return `takes the file's regexes past ${INSTRUCTIONS_MAX.file} instructions. ${advice}`;
  return size > INSTRUCTIONS_MAX.each ? `has more than ${INSTRUCTIONS_MAX.each} instructions. ${advice}` : problem;
});

export const duration = z
  .string()
  .trim()
  .toLowerCase()
  .regex(DURATION, 'must be a duration with a unit, such as 500ms, 15s or 1m30s')
  .transform((value) => Math.ceil(parseDuration(value) ?? 0))
  .refine((ms) => ms <= DURATION_MS_MAX, 'may be at most 24 days');

export const positiveDuration = duration.refine((ms) => ms > 0, 'must be longer than 0');

/** Reports each item whose name, ignoring case, an earlier one has. */
export const uniqueBy =
  <K extends string>(key: K) =>
  (items: readonly Record<K, string>[], context: z.RefinementCtx): void => {
    const seen = new Set<string>();
    for (const [at, item] of items.entries()) {
      const name = item[key].toLowerCase();
      if (seen.has(name))
        context.addIssue({ code: 'custom', path: [at, key], message: `"${item[key]}" is used twice` });
      seen.add(name);
    }
  };
