import { posix } from 'node:path';
import { readConfig } from '#config/read-config';
import { judge } from '#domain/policy/judge';
import { pathsNeeded } from '#domain/policy/paths-needed';

const rule =
  (action) =>
  (...commands) => ({ name: `${action} ${commands[0]}`, match: { commands }, action });
export const [allow, ask, deny] = ['allow', 'ask', 'deny'].map(rule);

export const policyOf = (policies) => readConfig(JSON.stringify({ policies }), '/etc/belay/config.yaml').policy;

export function asking(kind, subject, more = {}) {
  const plain = { summary: 'May I?', exact: true, risk: 'unknown', choices: ['allow', 'deny'], takesText: false };
  return { kind, subject, ...plain, toolCall: null, screenDisagrees: false, ...more };
}

/** An agent in /home/me/project, on a disk whose only links are the given ones. */
export function resolvedPathsFor(question, links = {}) {
  const cwd = '/home/me/project';
  const resolve = (path) => (path in links ? links[path] : posix.resolve(cwd, path.replace(/^~(?=\/|$)/, '/home/me')));
  return { cwd, paths: Object.fromEntries(pathsNeeded(question).map((path) => [path, resolve(path)])) };
}

/** Judges a question, or a command that is given as a string. */
export function verdictOn(policy, given, links = {}, { sandboxed = false } = {}) {
  const question = typeof given === 'string' ? asking('command', given) : given;
  return judge(policy, question, { ...resolvedPathsFor(question, links), agentId: 'Coder', sandboxed });
}

/** One test for each command. A key is the action expected, or the reason of an ask. */
export function judges(policies, expected) {
  const policy = policyOf(policies);
  const cases = Object.entries(expected).flatMap(([outcome, commands]) =>
    commands.map((command) => [outcome, command]),
  );
  it.each(cases)('%s: %j', (outcome, command) => {
    const verdict = verdictOn(policy, command);
    expect(verdict).toMatchObject(
      ['allow', 'ask', 'deny'].includes(outcome) ? { action: outcome } : { action: 'ask', reason: outcome },
    );
    expect(verdict.reason).not.toBe('engine_unavailable');
  });
}
