import { readFileSync } from 'node:fs';
import { readConfig } from '#config/read-config';
import { paramsOf, readPlan } from '#config/plans/read-plan';
import { EVENT_VERSIONS } from '#domain/run/model/envelope';
import { DEFAULT_PLAN_LIMITS } from '#domain/run/plans/limits';
import { Redactor } from '#domain/redaction/redactor';
import { verdictOn } from '../../libs/domain/test/policy.js';

const page = (name) => readFileSync(new URL(`../../${name}`, import.meta.url), 'utf8');
const examplesIn = (name) => [...page(name).matchAll(/^```yaml\n(.*?)^```/gms)].map(([, text]) => text);
const rowsIn = (name, row) => [...page(name).matchAll(row)].map((found) => found.slice(1));

const isPlan = (text) => /^tasks:/m.test(text);
const configsIn = (name) => examplesIn(name).filter((text) => !isPlan(text));

const PAGES = [
  'README.md',
  'docs/how-to/move-from-relayer.md',
  'docs/how-to/import-permissions.md',
  'docs/reference/coding-profile.md',
  ...['agents', 'config', 'hooks', 'journal', 'mcp', 'monitoring', 'notes', 'plans', 'policy', 'usage'].map(
    (name) => `docs/reference/${name}.md`,
  ),
];

it.each(PAGES.flatMap((name) => configsIn(name).map((text, at) => [at + 1, name, text])))(
  'example %i of %s loads without a notice',
  (_, name, text) => {
    expect(readConfig(text, name).notices).toEqual([]);
  },
);

it.each(
  examplesIn('docs/reference/plans.md')
    .filter(isPlan)
    .map((text, at) => [at + 1, text]),
)('example %i of docs/reference/plans.md is admitted', (_, text) => {
  const file = { path: 'plans.md', text };
  const params = Object.fromEntries(paramsOf(file).map((name) => [name, '1']));
  const { tasks } = readPlan(file, { params, limits: DEFAULT_PLAN_LIMITS, agents: [] });
  expect(tasks.filter(({ added }) => !added)).toHaveLength(text.match(/\{ id:/g).length);
});

it.each(rowsIn('docs/reference/policy.md', /^\| `(.+?)` +\| (allow|ask|deny) +\| [A-Z]/gm))(
  'the first policy judges %j as %s',
  (command, action) => {
    const { policy } = readConfig(examplesIn('docs/reference/policy.md')[0], 'policy.md');
    expect(verdictOn(policy, command).action).toBe(action);
  },
);

it.each(rowsIn('docs/reference/redaction.md', /\| `(.+?)` +\| `(.+?)` +\|$/gm))('%j is shown as %j', (text, shown) => {
  expect(new Redactor([]).redact(text)).toBe(shown);
});

it('the reference names every type of event', () => {
  const reference = page('docs/reference/api.md');
  expect(Object.keys(EVENT_VERSIONS).filter((type) => !reference.includes(`\`${type}\``))).toEqual([]);
});
