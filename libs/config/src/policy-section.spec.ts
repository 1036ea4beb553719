import { policySectionOf, withPolicySection } from './policy-section.js';
import { readConfig } from './read-config.js';
import { starterConfig } from './starter-config.js';

const file = (text) => ({ path: '/config.yaml', text });
const HEAD = '# Mine\nsecrets:   [hush-hush-hush]  # spaced\n';
const SECTION = 'policies:\n  # why\n  profile: strict\n  # dry_run: true\n';
const TAIL = '\n# About plans\nplans: {enabled: false}\n';

it('gives only the policy, with its comments and its place', () => {
  expect(policySectionOf(file(HEAD + SECTION + TAIL))).toEqual({ text: SECTION, firstLine: 3 });
});

it.each(['\n', '\r\n'])('keeps the rest of the file to the letter, with lines that end in %j', (end) => {
  const ended = (text) => text.replaceAll('\n', end);
  const edited = 'policies:\n  dry_run: true # for now';
  expect(withPolicySection(file(ended(HEAD + SECTION + TAIL)), edited)).toBe(ended(`${HEAD}${edited}\n${TAIL}`));
});

it.each([
  '',
  '# nothing yet',
  '---\n',
  'secrets: [hush-hush]',
  '{}',
  '{"secrets":["hush-hush"]}',
  '{"policies":{"rules":[]},"secrets":[]}',
])('edits the policy of %j', (text) => {
  const edited = policySectionOf(file(text)).text.replace(/"?rules"?: ?\[\]|(?<=\{)(?=\})/, '"dry_run": true');
  const config = readConfig(withPolicySection(file(text), edited), '/config.yaml');
  expect([config.policy.dryRun, config.secrets]).toEqual([true, readConfig(text, '/config.yaml').secrets]);
});

it.each([
  [HEAD + SECTION, 'policies: {}\nagents: [{id: a, shell: ls}]\n'],
  [HEAD + SECTION, 'policies: {}\n<<: {agents: [{id: a, shell: ls}]}\n'],
  [SECTION + TAIL, 'policies:\n  profile: strict\n...\n'],
  ['{"policies":{}}', '"policies": {}, "agents": [{"id": "a", "shell": "ls"}]'],
  [
    'policies: {rules: [{name: &n a, match: {commands: [ls]}, action: allow}]}\nagents: [{id: a, shell: *n}]\n',
    'policies: {rules: [{name: &n b, match: {commands: [ls]}, action: allow}]}',
  ],
])('refuses an edit of %j that reaches another key: %j', (text, edited) => {
  expect(() => withPolicySection(file(text), edited)).toThrow(expect.objectContaining({ code: 'config_invalid' }));
});

it('changes nothing of the starter config when its policy is saved as it is', () => {
  const starter = file(starterConfig(['claude'], '/schema.json', true));
  const { text } = policySectionOf(starter);
  expect(text).toMatch(/^policies:[^]*profile: coding/);
  expect(withPolicySection(starter, text)).toBe(starter.text);
});
