import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { allow, ask, deny, policyOf, verdictOn } from '../../domain/test/policy.js';
import { findConfigFile } from './config-file.js';
import { tightenFor } from './repository-config.js';

let folder;
beforeEach(() => void (folder = mkdtempSync(join(tmpdir(), 'belay-config-'))));
afterEach(() => rmSync(folder, { recursive: true }));

function file(name, content) {
  const path = join(folder, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return path;
}

describe('the config file', () => {
  it('is the flag, else the variable, else the default place, else none', () => {
    const env = { HOME: folder };
    expect(findConfigFile(undefined, env)).toBeUndefined();
    file('.config/belay/config.yaml', 'home');
    file('xdg/belay/config.yaml', 'xdg');
    const xdg = { ...env, XDG_CONFIG_HOME: join(folder, 'xdg') };
    const named = { ...xdg, BELAY_CONFIG: file('named', 'named') };
    const found = [
      [undefined, env],
      [undefined, xdg],
      [undefined, named],
      [file('flag', 'flag'), named],
    ];
    expect(found.map(([flag, each]) => findConfigFile(flag, each).text)).toEqual(['home', 'xdg', 'named', 'flag']);
  });

  const utf16 = () => Buffer.from('\uFEFFa: é', 'utf16le');
  it.each([
    ['UTF-8', Buffer.from('\uFEFFa: é')],
    ['UTF-16LE', utf16()],
    ['UTF-16BE', utf16().swap16()],
  ])('may be %s with a BOM', (_, bytes) => {
    expect(findConfigFile(file('a', bytes), {}).text).toBe('a: é');
  });

  it.each([
    [() => join(folder, 'none'), 'no such file'],
    [() => folder, 'a directory'],
    [() => file('a', Buffer.alloc(2 ** 20 + 1, 'a')), 'at most 1 MiB'],
    [() => file('a', Buffer.from('a: 1\nb: é', 'latin1')), ':2: this is not UTF-8 text'],
    [() => (symlinkSync('/dev/null', join(folder, 'a')), join(folder, 'a')), 'not a regular file'],
  ])('is refused with the cause (%#)', (path, cause) => {
    expect(() => findConfigFile(path(), {})).toThrow(cause);
  });
});

describe("a repository's config", () => {
  const operators = policyOf({
    rules: [deny('rm *'), allow('ls *', 'git *')],
    rate_limit_per_minute: 20,
    unanswered: { after: '1h' },
    guardrails: { block_destructive: true },
  });
  const tightened = (config) => (file('.belay.yaml', JSON.stringify(config, null, 1)), tightenFor(folder, operators));
  const actions = (policy, ...commands) => commands.map((command) => verdictOn(policy, command).action);

  it('changes nothing where there is none', () => {
    expect(tightenFor(folder, operators).policy).toBe(operators);
  });

  it('adds denies and asks, and its ask never shadows a deny', () => {
    const { policy, notices } = tightened({ policies: { rules: [ask('rm *', 'git *'), deny('git push *')] } });
    expect([actions(policy, 'ls', 'git log', 'git push', 'rm a'), notices]).toEqual([
      ['allow', 'ask', 'deny', 'deny'],
      [],
    ]);
  });

  it('holds back the allows with a dry run, but not the denies', () => {
    expect(actions(tightened({ policies: { dry_run: true } }).policy, 'ls', 'rm a')).toEqual(['ask', 'deny']);
  });

  it('lowers limits and turns guardrails on, also through a profile', () => {
    const { policy } = tightened({
      policies: { profile: 'strict', rate_limit_per_minute: 5, unanswered: { after: '1m' } },
    });
    expect(policy.limits).toMatchObject({ maxConsecutive: 1, perMinute: 5, denyUnansweredAfterMs: 60_000 });
    expect(policy.guardrails.outsideWorkspace).toBe(true);
  });

  it.each([
    ['policies.rules[0]', { policies: { rules: [allow('*')] } }],
    ['policies.default_action', { policies: { default_action: 'allow' } }],
    ['policies.rate_limit_per_minute', { policies: { rate_limit_per_minute: 0 } }],
    ['policies.rate_limit_per_minute', { policies: { rate_limit_per_minute: 50 } }],
    ['policies.repeat_window', { policies: { repeat_window: '1ms' } }],
    ['policies.unanswered', { policies: { unanswered: { after: '2h' } } }],
    ['policies.guardrails.block_destructive', { policies: { guardrails: { block_destructive: false } } }],
    ['policies.guardrails.workspace_root', { policies: { guardrails: { workspace_root: '/' } } }],
    ['agents', { agents: [{ id: 'a', shell: 'b' }] }],
    ['intercept_patterns', { intercept_patterns: [{ pattern: 'a', description: 'b', risk: 'low' }] }],
    ['notifications', { notifications: { webhooks: [{ url: 'http://127.0.0.1:9' }] } }],
  ])('cannot loosen with %s, and is told so', (key, config) => {
    expect(tightened(config)).toEqual({ policy: operators, notices: [expect.stringContaining(`${key} is ignored`)] });
  });

  it("takes none of a profile's allows", () => {
    const { policy, notices } = tightened({ policies: { profile: 'read-only' } });
    expect([actions(policy, 'pwd'), notices]).toEqual([
      ['ask'],
      [expect.stringContaining('policies.profile is ignored')],
    ]);
  });

  it('is an error when broken, since its denies would be lost', () => {
    expect(() => tightened({ policies: { rule: [] } })).toThrow('.belay.yaml:3: policies.rule is not a known key');
  });
});
