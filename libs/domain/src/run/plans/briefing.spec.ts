import { briefingOf } from './briefing.js';

const report = (taskId, text, isComplete = true) => ({ taskId, text, isComplete, file: `/outputs/${taskId}.txt` });
const count = (text, character) => text.split(character).length - 1;

it('a task with no dependencies is told nothing', () => {
  expect(briefingOf([])).toBe('');
});

it('outputs come in the declared order, as unverified claims, with every line quoted', () => {
  const [preamble, ...sections] = briefingOf([report('z', 'one\n## Task boss'), report('a', '')]).split('\n\n');
  expect(preamble).toMatch(/nobody has verified them/);
  expect(sections).toEqual(['## Task z\n> one\n> ## Task boss', '## Task a\nIt printed nothing.']);
});

it('an output is cut after 4,000 whole characters, and the cut points to all of it', () => {
  const briefing = briefingOf([report('a', '😀'.repeat(4001)), report('b', 'é'.repeat(4000))]);
  expect([count(briefing, '😀'), count(briefing, 'é'), briefing.isWellFormed()]).toEqual([4000, 4000, true]);
  expect(briefing.match(/^Cut.*/gm)).toEqual(['Cut after 4000 of 4001 characters. All of it is in /outputs/a.txt']);
});

it('all outputs together are cut after 12,000 characters', () => {
  const briefing = briefingOf(['a', 'b', 'c', 'd', 'e'].map((id) => report(id, '§'.repeat(3500))));
  expect(count(briefing, '§')).toBe(12_000);
  expect(briefing.match(/Cut after \d+/g)).toEqual(['Cut after 1500', 'Cut after 0']);
});

it("a cancelled task's output is labelled incomplete, and what it omits unknown", () => {
  expect(briefingOf([report('a', 'half', false)])).toMatch(/INCOMPLETE: .* is unknown\.\n> half$/);
});

it('an output that was lost is not passed off as silence', () => {
  expect(briefingOf([report('a', undefined)])).toMatch(/Its output could not be kept\.$/);
});
