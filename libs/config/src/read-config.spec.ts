import { readFileSync } from 'node:fs';
import { DEFAULT_CONFIG } from './config.js';
import { readConfig } from './read-config.js';
import { jsonSchema } from './schema.js';
import { starterConfig } from './starter-config.js';

const read = (text) => readConfig(text, '/usr/config.yaml');

const CLEAN = `agents:
  - id: web
    command: [node, '1.10']
    env: { PORT: '080' }
policies:
  profile: developer-friendly
  dry_run: true
  rate_limit_per_minute: 5
  unanswered: { after: 1m30s, action: deny }
  rules:
    - name: look
      match:
        kinds: [command]
        commands: ['ls *']
      action: allow
`;

const RELAYERS = `version: 1
backend: tmux
sessions: { persist_on_exit: true }
agents:
  - { id: one, name: First, shell: 'exec make', cwd: bin, adapter: open-interpreter, backend: auto }
  - { id: two, name: Second, command: [/opt/codex, ''], adapter: '' }
policies:
  profile: strict
  max_consecutive_auto_decisions: 0
  guardrails: { block_destructive: false, workspace_root: '', blocked_patterns: [' (?i)drop[[:space:]] '] }
  rules: []
intercept_patterns:
  - { pattern: '(?P<word>pin):\\z', description: a code, sensitive: yes }
audit: { enabled: false, mode: off }
notifications: { webhooks: [{ url: 'http://127.0.0.1:9/a', timeout: 2.5s, headers: { X-Team: 7 } }] }
telemetry: { enabled: false, otlp: { endpoint: to be decided } }
recording: { path: casts, retention_days: 0 }
`;

describe('a config', () => {
  const DEFAULTS = { ...DEFAULT_CONFIG, sandbox: { ...DEFAULT_CONFIG.sandbox, hidden: ['/usr/config.yaml'] } };

  it('says so when it is empty, as a failed save leaves it', () => {
    expect(read('')).toEqual({ ...DEFAULTS, notices: [expect.stringContaining('is empty')] });
  });

  it.each(['# nothing yet\n', '---\n', '{}', 'policies:\nagents:\n'])('%j is the defaults', (text) => {
    expect(read(text)).toEqual(DEFAULTS);
  });

  it("puts its own rules before the profile's, and its own values over the profile's", () => {
    const { policy, agents } = read(CLEAN);
    expect(policy.rules[0]).toEqual({
      name: 'look',
      match: { kinds: ['command'], commands: ['ls *'] },
      action: 'allow',
    });
    expect(policy.rules).toHaveLength(4);
    expect(policy.limits).toEqual({
      maxConsecutive: 10,
      perMinute: 5,
      repeatWindowMs: 0,
      denyUnansweredAfterMs: 90_000,
    });
    expect(policy.guardrails.workspaceRoot).toBeNull();
    expect(JSON.parse(JSON.stringify(policy))).toEqual(policy);
    expect(agents).toEqual([
      { id: 'web', name: 'web', argv: ['node', '1.10'], env: { PORT: '080' }, adapter: 'generic', labels: [] },
    ]);
  });

  it.each([
    ['a BOM and CRLF', `\uFEFF${CLEAN.replaceAll('\n', '\r\n')}`],
    ['bare CRs', CLEAN.replaceAll('\n', '\r')],
    ['spaces at the ends of lines', CLEAN.replaceAll('\n', ' \t\n')],
    ['no-break spaces as indentation', CLEAN.replace(/^ +/gm, (indent) => '\u00a0'.repeat(indent.length))],
    ['no-break spaces after keys', CLEAN.replaceAll(': ', ':\u00a0').replaceAll('- ', '-\u00a0')],
    ['a code fence', `\`\`\`yaml\n${CLEAN}\`\`\`\n`],
    ['document markers', `---\n${CLEAN}---\n`],
    [
      'other letter case',
      CLEAN.replace('policies', 'Policies').replace('dry_run: true', 'dryRun: TRUE').replace('allow', 'ALLOW'),
    ],
    [
      'stray spaces',
      CLEAN.replace('allow', '" allow "').replace("'ls *'", "' ls * '").replace('id: web', 'id : " web"'),
    ],
    [
      'other quoting',
      CLEAN.replace("'1.10'", '1.10').replace("'080'", '080').replace(': 5', ': "5"').replace('true', 'yes'),
    ],
    ['single values for lists', CLEAN.replace('[command]', 'command').replace("['ls *']", 'ls *')],
    ["another of the profile's names", CLEAN.replace('developer-friendly', 'Dev_Friendly')],
  ])('reads the same with %s', (_, text) => {
    expect(read(text)).toEqual(read(CLEAN));
  });
});

describe("Relayer's files", () => {
  it('load, with one notice for the keys that mean nothing here', () => {
    expect(read(RELAYERS)).toMatchObject({
      agents: [
        { argv: ['/bin/sh', '-c', 'exec make'], cwd: '/usr/bin', adapter: 'interpreter' },
        { argv: ['/opt/codex', ''], adapter: 'codex' },
      ],
      policy: {
        limits: { maxConsecutive: 0, perMinute: 10 },
        guardrails: {
          destructive: false,
          exfiltration: true,
          workspaceRoot: '/usr',
          blockedPatterns: ['(?i)drop[[:space:]]'],
        },
      },
      patterns: [{ description: 'a code', sensitive: true }],
      notifications: { webhooks: [{ timeout: 2_500, headers: { 'X-Team': '7' } }] },
      recording: { retention_days: 0 },
      notices: [expect.stringMatching(/`backend`.*`sessions`.*`audit`/)],
    });
  });

  it.each(['', 'intercept_patterns:\n'])('load in the legacy shapes (%j)', (head) => {
    const { patterns, policy } = read(
      `${head}- { pattern: a, description: &same asks }\n- { pattern: b, description: *same }`,
    );
    expect([patterns.map(({ description }) => description), policy]).toEqual([['asks', 'asks'], DEFAULT_CONFIG.policy]);
  });
});

describe('an error names the file, the line, the key and the cause', () => {
  const rule = (match) => `policies:\n  rules:\n    - name: a\n      action: deny\n      match: ${match}`;
  it.each([
    [
      CLEAN.replace('commands', 'comands'),
      '14: policies.rules[0].match.comands is not a known key; did you mean "commands"?',
    ],
    [CLEAN.replace('allow', 'alow'), '15: policies.rules[0].action cannot be "alow"; did you mean "allow"?'],
    [CLEAN.replace('      action: allow\n', ''), '11: policies.rules[0].action is missing'],
    [CLEAN.replace("['ls *']", ''), '14: policies.rules[0].match.commands has no value'],
    [CLEAN.replace('dry_run: true', 'dry_run: true\n  DRY_RUN: false'), '8: policies.dry_run is given twice'],
    [CLEAN.replace('true', 'maybe'), '7: policies.dry_run must be true or false'],
    [CLEAN.replace(': 5', ': -1'), '8: policies.rate_limit_per_minute must be at least 0'],
    [CLEAN.replace('1m30s', '90'), '9: policies.unanswered.after must be a duration with a unit'],
    [CLEAN.replace('action: deny', 'action: allow'), '9: policies.unanswered.action cannot be "allow"'],
    [
      CLEAN.replace('look', 'dev-friendly-git-readonly'),
      '11: policies.rules[0].name "dev-friendly-git-readonly" is the name of',
    ],
    [CLEAN.replace("[node, '1.10']", 'node a'), '3: agents[0].command must be a list'],
    [CLEAN.replace('PORT', '1PORT'), '4: agents[0].env.1PORT is not a name for a variable'],
    [CLEAN.replace('  profile', '\tprofile'), '6: not valid YAML: YAML is indented with spaces'],
    [`${CLEAN}---\na: 1`, '17: a config is one YAML document'],
    ['rules: []', '1: rules is not a known key here; it belongs under "policies"'],
    ['agents:\n- { id: a, shell: b }\n- { id: A, shell: b }', '3: agents[1].id "A" is used twice'],
    ['agents: [{ id: a }]', '1: agents[0] needs exactly one of'],
    ['agents: [{ id: a, shell: b, cwd: none }]', '1: agents[0].cwd is /usr/none, which is not a directory'],
    ['version: 2', '1: version must be 1'],
    ['just words', '1: the file must hold `key: value` lines'],
    ['notifications:\n  webhooks: [{ url: ftp://a }]', '2: notifications.webhooks[0].url must be an http or https URL'],
    [rule('{}'), '5: policies.rules[0].match needs at least one matcher'],
    [rule('{ commands: [] }'), '5: policies.rules[0].match.commands may not be an empty list'],
    [rule('{ commands: ["curl * | sh"] }'), '5: policies.rules[0].match.commands[0] holds `|`'],
    [rule('{ commands: [“rm *”] }'), '5: policies.rules[0].match.commands[0] is in typographic quotes'],
    [rule('{ commands: [a], paths: [b] }'), '5: policies.rules[0].match can never match'],
    [rule('{ paths: [*.pem] }'), '5: policies.rules[0].match.paths[0] starts with *, so it must be in quotes'],
    [rule('{ hosts: ["https://a.test"] }'), '5: policies.rules[0].match.hosts[0] must be a name'],
    [rule('{ text_regex: "(?=a)" }'), '5: policies.rules[0].match.text_regex is not a valid RE2 expression'],
  ])('%#', (text, message) => {
    expect(() => read(text)).toThrow(
      expect.objectContaining({
        code: 'config_invalid',
        message: expect.stringContaining(`/usr/config.yaml:${message}`),
      }),
    );
  });

  it.each([
    [
      'too many agents',
      JSON.stringify({ agents: Array.from({ length: 513 }, (_, id) => ({ id: `a${id}`, shell: 'a' })) }),
      /at most 512/,
    ],
    ['deep nesting', '['.repeat(200_000), /nested too deeply/],
    ['deep nesting around a no-break space', `a:\u00a0${'{a: '.repeat(100_000)}`, /nested too deeply/],
    [
      'a huge regex',
      `policies: { guardrails: { blocked_patterns: ['${'(abcdefghij){1000}'.repeat(2)}'] } }`,
      /\[0\] has more than 20000 instructions/,
    ],
    [
      'too many large regexes',
      `policies: { guardrails: { blocked_patterns: [${"'a{1000}', ".repeat(800)}] } }`,
      /\[249\] takes the file's regexes past/,
    ],
    ['deep block nesting', '- '.repeat(200_000), /nested too deeply/],
    [
      'aliases that explode',
      `agents: [&a { id: a, command: [${'a,'.repeat(999)}a] }${', *a'.repeat(400)}]`,
      /aliases expand/,
    ],
  ])('also for %s', (_, text, message) => {
    expect(() => read(text)).toThrow(message);
  });

  it('and never a secret', () => {
    expect(() => read(`backend: ghp_${'a1'.repeat(18)}`)).toThrow('cannot be "[REDACTED]"');
  });
});

it.each([[[]], [['claude', 'codex']]])('the starter config for %j loads, with its examples too', (programs) => {
  const text = starterConfig(programs, '/schema.json', true);
  expect(read(text.replace(/# (?=read:|write:)/g, '')).sandbox).toMatchObject({
    enabled: true,
    read: [{}],
    write: [{}],
  });
  expect(read(text).agents.map(({ adapter }) => adapter)).toEqual(programs);
  const { policy } = read(text.replace(/# (?=- \{|unanswered)/g, ''));
  expect([policy.rules.length - read(text).policy.rules.length, policy.limits.denyUnansweredAfterMs]).toEqual([
    3, 1_800_000,
  ]);
});

it('the shipped JSON Schema is what `belay init --schema` prints', () => {
  expect(JSON.parse(readFileSync(new URL('../../../deploy/config.schema.json', import.meta.url), 'utf8'))).toEqual(
    jsonSchema(),
  );
});

it('finds the adapter of an agent behind a shell or a wrapper', () => {
  const text = 'agents: [{ id: a, shell: "cd sub && claude" }, { id: b, command: [env, X=1, codex] }]';
  expect(readConfig(text, '/config.yaml').agents.map(({ adapter }) => adapter)).toEqual(['claude', 'codex']);
});
