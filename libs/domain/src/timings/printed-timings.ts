/** How long something took, and the step of the last digit in which that was written. */
export interface Figure {
  readonly ms: number;
  readonly stepMs: number;
}

export interface Timing extends Figure {
  /** A test, a test file or a package. */
  readonly name: string;
}

const RUNNERS = String.raw`go test|gotestsum|pytest|jest|vitest|(?:npm|pnpm|yarn|bun)(?: run)? (?:t|test\S*)|make test\S*`;
const LAUNCHERS = String.raw`\w+=\S*|time|env|timeout \S+|npx|(?:uv|poetry) run|python3? -m|(?:pnpm|yarn)(?: exec)?`;
const RUNS_TESTS = new RegExp(
  String.raw`(?:^|[;&|(\n]) *(?:(?:${LAUNCHERS}) ){0,8}(?:\S*/)?(?:${RUNNERS})(?![^\s;&|)])`,
);

const FIGURE = String.raw`(?<figure>\d+(?:\.\d+)?) ?(?<unit>m?s)`;
const GO_START = /^=== RUN +(\S+)$/;
/** Go indents a subtest's result, and also all that a test logs. */
const GO_RESULT = new RegExp(String.raw`^(?: +(?=--- \w+: \S+/))?--- (?:PASS|FAIL): (?<name>\S+) \(${FIGURE}\)$`);
const PYTEST_HEADING = /^=+ slowest (?:\d+ )?durations =+$/;
const PYTEST_RESULT = new RegExp(String.raw`^${FIGURE} call +\S+::(?<name>[^\s:]+)$`);
/** A package of Go's, and a file of Jest's and of Vitest's. */
const TOTALS = [
  String.raw`^(?:ok|FAIL)\s+(?<name>\S+)\s+${FIGURE}(?:\s+coverage: .*)?$`,
  String.raw`^ ?(?:PASS|FAIL) +(?<name>\S+) \(${FIGURE}\)$`,
  String.raw`^ [✓❯] (?<name>\S+) +\(\d+ tests?[^)]*\) ${FIGURE}$`,
].map((source) => new RegExp(source));
const LINE_CHARS_MAX = 500;

export function runsTests(command: string): boolean {
  return RUNS_TESTS.test(command.slice(0, 4000).replaceAll(/'[^']*'|"[^"]*"/g, "''"));
}

/** The timings in a test runner's summary. A test can print lines like these, but the runner's own come after them. */
export function timingsIn(output: string): Timing[] {
  const lines = output.split('\n').flatMap((line) => (line.length <= LINE_CHARS_MAX ? line.trimEnd() : []));
  const durationsAt = lines.findLastIndex((line) => PYTEST_HEADING.test(line));
  const starts = new Map<string, number>();
  // A later line replaces an earlier one about the same run of a test.
  const byRun = new Map<string, Timing>();
  for (const [at, line] of lines.entries()) {
    const started = GO_START.exec(line)?.[1];
    if (started !== undefined) starts.set(started, at);
    const isListed = durationsAt >= 0 && at > durationsAt;
    const match = [GO_RESULT, ...TOTALS, ...(isListed ? [PYTEST_RESULT] : [])].find((format) => format.test(line));
    const { name, figure = '', unit } = match?.exec(line)?.groups ?? {};
    if (name === undefined) continue;
    byRun.set(`${name} ${starts.get(name) ?? at}`, { name, ...figureOf(figure, unit === 's' ? 1000 : 1) });
  }
  return [...byRun.values()];
}

export function figureOf(digits: string, unitMs: number): Figure {
  const places = digits.split('.')[1]?.length ?? 0;
  return { ms: Math.round(Number(digits.replaceAll(',', '')) * unitMs * 1000) / 1000, stepMs: unitMs / 10 ** places };
}
