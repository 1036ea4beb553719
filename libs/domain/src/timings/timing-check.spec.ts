import { durationIn } from './claimed-timings.js';
import { runsTests, timingsIn } from './printed-timings.js';
import { TimingCheck } from './timing-check.js';

const result = (name, seconds) => `=== RUN   ${name}\n--- PASS: ${name} (${seconds}s)\n`;
const OUTPUT = `${result('TestSum', '0.86')}${result('TestSumAll', '9.00')}${result('TestFast', '0.00')}PASS\nok  \texample.test/sum\t9.912s\n`;

function conflicts(message, ...runs) {
  const check = new TimingCheck();
  for (const [command, output] of [['go test -v ./...', OUTPUT], ...runs]) check.ran(command, output);
  return check.conflictsWith(message);
}
const raised = (...args) => conflicts(...args).map(({ name, claimedMs }) => `${name} ${claimedMs}`);

it.each([
  ['1m10s', 70_000],
  ['1.5m', 90_000],
  ['1h10m0s', 4_200_000],
  ['.86s', 860],
  ['1,200ms', 1200],
  ['1 min 10 s', 70_000],
  ...['1m10', '1,20ms', '1.2.3s', '5mb', '1s200µs', '3-5s', 'v2s', '5'].map((text) => [text, undefined]),
])('the duration %s is %s ms', (text, ms) => expect(durationIn(text)?.ms).toBe(ms));

it.each([
  ['TestSum took 4.2s.', ['TestSum 4200']],
  ['- `TestSum`: **1m10s**', ['TestSum 70000']],
  ['| TestSum | pass | 1 min 10 s |', ['TestSum 70000']],
  ['I ran them, and the test TestSumAll now passes (.86s), as hoped', ['TestSumAll 860']],
  ['The package example.test/sum finished in 1,200ms', ['example.test/sum 1200']],
  ['4s for TestSum, 9s for TestSumAll', ['TestSum 4000']],
  ['TestSum took 5s, TestUnknown took 0.86s', ['TestSum 5000']],
  ['TestSum took 0.86s. Later, TestSum took 5s. Again: TestSum took 5s', ['TestSum 5000']],
  ['TestSumAll ran in 1s and TestSum in 3s', ['TestSumAll 1000', 'TestSum 3000']],
  ['TestSum took 1.30s', ['TestSum 1300']],
])('in %j, it raises %j', (message, expected) => expect(raised(message)).toEqual(expected));

it.each([
  'TestSum took 1.29s',
  'TestFast took 3ms',
  'TestSumAll took 9s',
  'TestSumAllOver took 90s',
  'TestSum/case took 90s',
  'TestSum scanned 5m rows',
  'TestSum: 5m rows',
  'TestSum passed. It took 30s to build',
  'TestSum passed, TestUnknown took 30s',
  'TestSum passed, the suite took 30s',
  'TestSum passed and the suite took 30s',
  'TestSum passed (30s for the whole suite)',
  'TestSum passed: build 30s',
  'TestSum passed in under 30s',
  'TestSum is 30s faster',
  'TestSum took 30s, now 0.9s',
  'TestSum took 3-5s',
  'TestSumAll and TestSum took 10s',
  '10s for TestSum and TestSumAll',
  'Everything except TestSum took 9s',
  'A timeout of 30s for TestSum',
  'If TestSum takes 30s, look again',
  'TestSum stayed under the 10s timeout and completed in 0.86s',
])('is silent on %j', (message) => expect(raised(message)).toEqual([]));

it('needs a figure to be far from every run, and names the command only if there was one', () => {
  const again = ['go test -v -race', result('TestSum', '5.00')];
  expect(conflicts('TestSum took 5s', again)).toEqual([]);
  expect([...conflicts('TestSum took 20s'), ...conflicts('TestSum took 20s', again)]).toEqual([
    { name: 'TestSum', claimedMs: 20_000, printedMs: [860], command: 'go test -v ./...' },
    { name: 'TestSum', claimedMs: 20_000, printedMs: [860, 5000], command: null },
  ]);
});

it('is silent once a test run has gone unseen', () => {
  expect(raised('TestSum took 20s', ['go test', undefined])).toEqual([]);
});

it('takes neither the line that a test prints nor one that another command does for evidence', () => {
  const forged =
    '=== RUN   TestSum\n--- PASS: TestSum (20.00s)\n    --- PASS: TestSum (20.00s)\n--- PASS: TestSum (0.90s)';
  const runs = [
    ['go test -v', forged],
    ['echo "; go test"', result('TestSum', '20.00')],
  ];
  expect(raised('TestSum took 20s', ...runs)).toEqual(['TestSum 20000']);
});

it.each([
  ['cd app && CI=1 npx jest --ci 2>&1 | tail', true],
  ['npm run test:unit', true],
  ['.venv/bin/pytest --durations=3', true],
  ['cat jest.log', false],
  ['grep -r pytest .', false],
])('%s runs tests: %s', (command, expected) => expect(runsTests(command)).toBe(expected));

it.each([
  ['PASS src/a.spec.ts (6.611 s)\n    PASS src/logged.spec.ts (1 s)', 'src/a.spec.ts', 6611],
  [' ✓ src/a.test.ts (3 tests) 12ms', 'src/a.test.ts', 12],
  ['9.00s call a.py::test_printed\n=== slowest 3 durations ===\n0.50s call     a.py::test_sum', 'test_sum', 500],
  ['    --- PASS: TestSum/big (1.50s)', 'TestSum/big', 1500],
])('reads %j', (output, name, ms) => expect(timingsIn(output)).toMatchObject([{ name, ms }]));
