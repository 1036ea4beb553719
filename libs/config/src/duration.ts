const UNIT_MS: Readonly<Record<string, number>> = {
  ns: 1e-6,
  us: 1e-3,
  µs: 1e-3,
  ms: 1,
  s: 1e3,
  m: 6e4,
  h: 3.6e6,
  d: 8.64e7,
};
const AMOUNT = String.raw`(\d+(?:\.\d*)?|\.\d+) *(ns|us|µs|ms|s|m|h|d) *`;

export const DURATION = new RegExp(`^(?:0|(?:${AMOUNT})+)$`);

/** The milliseconds in a duration such as `500ms` or `1m30s`, or undefined if the text is none. */
export function parseDuration(text: string): number | undefined {
  const plain = text.trim().toLowerCase();
  if (!DURATION.test(plain)) return undefined;
  const amounts = [...plain.matchAll(new RegExp(AMOUNT, 'g'))];
  return amounts.reduce((sum, [, amount, unit = '']) => sum + Number(amount) * (UNIT_MS[unit] ?? 0), 0);
}
