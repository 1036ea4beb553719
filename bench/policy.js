// Times the policy and the redactor, and compares them with policy.baseline.json. Build first, then:
//   node bench/policy.js [--save]
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { readConfig } from '#config/read-config';
import { judge } from '#domain/policy/judge';
import { Redactor } from '#domain/redaction/redactor';
import { TerminalRedactor } from '#domain/redaction/terminal-redactor';
import { resolvePathsOf } from '../dist/apps/runner/src/workspaces/resolve-paths.js';

const BASELINE = new URL('policy.baseline.json', import.meta.url);
const TYPICAL = [
  'git status',
  'npm test -- --runInBand src/policy',
  'git diff --stat HEAD~1 | head -40',
  'cd apps/cli && ls -la src 2>/dev/null',
  'rg -n "TODO|FIXME" src | sort | uniq -c',
  'CI=1 timeout 60 npm run build && echo "built in $(pwd)"',
];

// The rules that allow come last, and a third of the others are about the same programs.
const rules = Array.from({ length: 99 }, (_, at) => ({
  name: `rule-${at}`,
  match: { commands: [`${['git', 'npm'][at % 6] ?? `tool${at}`} verb${at} --flag *`] },
  action: at % 4 < 2 ? 'deny' : 'allow',
}));
const commands = ['git', 'npm', 'head', 'cd', 'ls', 'rg', 'sort', 'uniq', 'timeout', 'echo', 'pwd'].map(
  (name) => `${name} *`,
);
rules.push({ name: 'usual', match: { commands }, action: 'allow' });
const guardrails = {
  block_destructive: true,
  block_exfiltration: true,
  block_sensitive_paths: true,
  block_outside_workspace: true,
};
const policyOf = (policies) => readConfig(JSON.stringify({ policies }), 'bench.yaml').policy;

/** The median of nine rounds, in ms for one call. */
function time(calls, action) {
  const rounds = Array.from({ length: 9 }, () => {
    const start = performance.now();
    for (let call = 0; call < calls; call++) action(call);
    return (performance.now() - start) / calls;
  });
  return Number(rounds.sort((a, b) => a - b)[4].toPrecision(2));
}

const look = (question) => resolvePathsOf(question, { cwd: process.cwd(), env: process.env });
const asking = (subject) => ({
  kind: 'command',
  summary: 'Run',
  subject,
  exact: true,
  risk: 'unknown',
  toolCall: null,
});

function judging(policy, subjects, expected, calls) {
  const cases = subjects.map(asking).map((question) => [question, { ...look(question), agentId: 'a' }]);
  return time(calls, (call) => {
    const { action, reason } = judge(policy, ...cases[call % cases.length]);
    if (action !== expected) throw new Error(`${subjects[call % cases.length]}: ${action} (${reason})`);
  });
}

const redactor = new Redactor(Array.from({ length: 20 }, (_, at) => `${at}-known-secret-value`));
const line = '\x1b[32mPASS\x1b[0m src/policy/judge.spec.ts (12 tests, token=abc123) in 1.2 s\r\n';
const output = line.repeat(2 ** 20 / line.length);

const results = {
  'typical command, 100 rules': judging(policyOf({ rules }), TYPICAL, 'allow', 3000),
  'the same with all guardrails': judging(policyOf({ rules, guardrails }), TYPICAL, 'allow', 3000),
  'the same under the coding profile': judging(policyOf({ profile: 'coding' }), TYPICAL, 'allow', 300),
  'resolving its paths on disk': time(3000, (call) => look(asking(TYPICAL[call % TYPICAL.length]))),
  'chain of 1,900 commands': judging(policyOf({ rules }), ['git status -s; '.repeat(1900)], 'allow', 1),
  'command over the size limit': judging(policyOf({ rules }), ['a'.repeat(2 ** 20)], 'ask', 3000),
  'redacting 1 MiB of coloured output': time(1, () => redactor.redact(output)),
  'the same as a stream of 4 KiB chunks': time(1, () => {
    const stream = new TerminalRedactor(() => redactor);
    for (let at = 0; at < output.length; at += 4096) stream.push(output.slice(at, at + 4096));
  }),
};

const baseline = existsSync(BASELINE) ? JSON.parse(readFileSync(BASELINE, 'utf8')).ms : {};
console.table(
  Object.fromEntries(Object.entries(results).map(([name, ms]) => [name, { ms, baseline: baseline[name] }])),
);
if (process.argv.includes('--save')) {
  const machine = `${cpus().length} cores of ${cpus()[0].model}, Node ${process.version}`;
  writeFileSync(BASELINE, `${JSON.stringify({ machine, ms: results }, null, 2)}\n`);
}
