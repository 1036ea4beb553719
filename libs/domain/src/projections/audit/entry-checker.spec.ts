import { readEntry } from './entry.js';
import { EntryChecker } from './entry-checker.js';

const entry = (sequence, fields = {}) => ({
  schema_version: 1,
  sequence,
  timestamp: '2026-03-01T10:00:00Z',
  entry_id: `e${sequence}`,
  run_id: 'one',
  kind: 'decision',
  ...fields,
});
const at = (time) => ({ timestamp: `2026-03-01T${time}` });

function issuesOf(...entries) {
  const checker = new EntryChecker();
  return entries.flatMap((each) => checker.issuesOf(each));
}

it('follows each run on its own, through times of any precision and zone', () => {
  const times = ['10:00:00Z', '10:00:00.5Z', '10:00:00.500000001Z', '09:00:01-01:00', '11:00:02+0100'].map(at);
  const entries = times.flatMap((time, index) => [entry(index + 1, time), entry(index + 1, { run_id: 'two' })]);
  expect(issuesOf(...entries)).toEqual([]);
});

it.each([
  [/begins at sequence 2/, [entry(2), entry(3)]],
  [/is 3, where 2 should follow/, [entry(1), entry(3), entry(4)]],
  [/is 1, where 2 should follow/, [entry(1), entry(1)]],
  [/time is before/, [entry(1, at('10:00:00.000000002Z')), entry(2, at('10:00:00.000000001Z'))]],
  [/RFC 3339/, [entry(1, { timestamp: '0001-01-01T00:00:00Z' })]],
  [/schema_version/, [entry(1, { schema_version: 2 })]],
  [/no entry_id/, [entry(1, { entry_id: '' })]],
  [/no run_id/, [entry(1, { run_id: undefined })]],
  [/kind is missing or unknown/, [entry(1, { kind: 'lunch' })]],
  [/person's entry/, [entry(1, { decision_by: 'human', summary: 'yes please' })]],
  [/free text in rule/, [entry(1, { kind: 'attach_started', rule: 'typed this' })]],
  [/metadata/, [entry(1, { metadata: { command: 'ls' } })]],
])('reports %s, once', (message, entries) => {
  expect(issuesOf(...entries)).toEqual([expect.stringMatching(message)]);
});

it.each([
  ['{"kind":', /not valid JSON/],
  ['null', /not an audit entry/],
  ['[{"kind":"decision"}]', /not an audit entry/],
  ['{"kind":"decision","agent_id":7}', /agent_id is not a string/],
  ['{"kind":"decision","metadata":{"role":{}}}', /metadata/],
])('does not take %s for an entry', (line, problem) => {
  expect(readEntry(line).problem).toMatch(problem);
});

it('takes null for a field that was left out', () => {
  expect(readEntry('{"kind":"decision","rule":null,"metadata":null}')).toStrictEqual(readEntry('{"kind":"decision"}'));
});
