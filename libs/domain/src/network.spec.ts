import { connectionQuestion, destinationOf, hostAndPort, isPrivate } from './network.js';
import { policyOfTask } from './policy/task-policy.js';
import { showQuestion } from './redaction/show-question.js';
import { Redactor } from './redaction/redactor.js';
import { asking, policyOf, verdictOn } from '../test/policy.js';
import { Scenario } from '../test/scenario.js';

const connecting = (to, resolvedFrom?) => connectionQuestion(destinationOf(to), resolvedFrom);
const rule = (action, ...hosts) => ({ name: `${action} ${hosts}`, match: { hosts }, action });
const outcome = (rules, question, more = {}) => {
  const { action, reason } = verdictOn(policyOf({ rules, ...more }), question);
  return reason === 'private_address' ? `${action}, as private` : action;
};

it.each([
  ['Example.TEST.:443', 'example.test:443'],
  ['bücher.test:0080', 'xn--bcher-kva.test:80'],
  ['0x7f.1:80', '127.0.0.1:80'],
  ['2130706433:80', '127.0.0.1:80'],
  ['0177.0.0.1.:80', '127.0.0.1:80'],
  ['[::ffff:127.0.0.1]:80', '127.0.0.1:80'],
  ['[0:0:0:0:0:0:0:1]:80', '[::1]:80'],
])('reads the destination %s as %s', (written, usual) => {
  expect(hostAndPort(destinationOf(written))).toBe(usual);
});

it.each([
  ...['a.test', 'a.test:0', 'a.test:65536', ':80', 'a@b.test:80', 'a.test/b:80', 'a.test%00.b.test:80', 'a..test:80'],
  ...['a.test\\.b.test:80', 'a b:80', '*.test:80', '::1:80', '[fe80::1%lo]:80', 'a.test:80\n', `${'a'.repeat(254)}:80`],
])('takes %j for no destination', (written) => {
  expect(destinationOf(written)).toBeUndefined();
});

it('tells private hosts from those of the open internet', () => {
  const closed = [
    ...['localhost', '127.9.9.9', '0.0.0.0', '10.1.2.3', '172.31.0.1', '192.168.0.1', '169.254.1.1', '100.64.0.1'],
    ...['224.0.0.1', '255.255.255.255', '[::]', '[::1]', '[fe80::1]', '[fd00::1]', '[fec0::1]', '[ff02::1]'],
    ...['[::ffff:a00:1]', '[::a00:1]', '[64:ff9b::a00:1]', '[2002:a00:1::1]'],
  ];
  const open = ['example.test', '11.0.0.1', '172.32.0.1', '[2a00::1]', '[::ffff:b00:1]', '[64:ff9b::b00:1]'];
  expect([closed.filter((host) => !isPrivate(host)), open.filter(isPrivate)]).toEqual([[], []]);
});

it.each([
  ['a.test', ['A.test:443', 'a.test:22'], ['b.a.test:443', 'a.test.b.test:443']],
  ['*.a.test:443', ['b.a.test:443'], ['a.test:443', 'b.a.test:80', 'ba.test:443']],
  ['*:443', ['a.test:443', '11.0.0.1:443'], ['a.test:80', '10.0.0.1:443', '127.0.0.1:443']],
  ['*.0.0.1', [], ['127.0.0.1:80']],
  ['10.1.0.0/16', ['10.1.2.3:80'], ['10.2.0.1:80', '[fd00::1]:80', 'a.test:80']],
  ['[FD00:0::]/8', ['[fd12::1]:80'], ['[fc00::1]:80', '10.0.0.1:80']],
  ['[::1]:5432', ['[0::1]:5432'], ['[::1]:80']],
  ['localhost:3000', ['LOCALHOST.:3000'], ['localhost:3001', '127.0.0.1:3000']],
])('lets a rule for %s allow only the connections that it names', (pattern, allowed, others) => {
  const allows = (to) => outcome([rule('allow', pattern)], connecting(to)) === 'allow';
  expect([...allowed, ...others].filter(allows)).toEqual(allowed);
});

it('holds a fetch to the port of its rule', () => {
  const urls = ['https://a.test/x', 'http://a.test:443', 'http://a.test/', 'https://a.test:8443'];
  const actions = urls.map((url) => outcome([rule('allow', 'a.test:443')], asking('fetch', url)));
  expect(actions).toEqual(['allow', 'allow', 'ask', 'ask']);
});

it.each(['a.test:0', 'a.test:70000', 'a.test/8', '10.0.0.0/33', '*.0.0.0/8', '*a.test', '*.', ':80', 'a.test/x'])(
  'refuses the pattern %s',
  (pattern) => expect(() => policyOf({ rules: [rule('allow', pattern)] })).toThrow('must be a name such as'),
);

describe('a private address', () => {
  const behindName = connecting('10.0.0.5:443', 'wiki.test');
  const askAll = { name: 'ask all', match: { kinds: ['network'] }, action: 'ask' };

  it.each([
    [[], 'deny, as private'],
    [[rule('allow', '*'), rule('allow', 'wiki.test')], 'deny, as private'],
    [[askAll], 'deny, as private'],
    [[askAll, rule('deny', '10.0.0.5')], 'deny, as private'],
    [[rule('allow', '*'), rule('deny', '10.0.0.0/8')], 'deny'],
    [[rule('deny', '*'), rule('allow', '10.0.0.5')], 'deny'],
    [[rule('allow', '*'), rule('ask', '10.0.0.0/8')], 'ask'],
    [[askAll, rule('allow', '10.0.0.5')], 'ask'],
    [[rule('allow', '10.0.0.5:443'), rule('deny', '*')], 'allow'],
    [[{ ...rule('ask', '10.0.0.5'), match: { hosts: ['10.0.0.5'], kinds: ['fetch'] } }, askAll], 'deny, as private'],
  ])('behind a name, under %j: %s', (rules, expected) => expect(outcome(rules, behindName)).toBe(expected));

  it('goes to a person only if the program spelled it out, and it is of an everyday range', () => {
    const to = ['192.168.1.2:80', '127.0.0.1:80', 'localhost:80', '169.254.1.1:80', '0.0.0.0:80'];
    const actions = to.map((each) => outcome([rule('allow', '*')], connecting(each), { default_action: 'allow' }));
    expect(actions.map((action) => action.split(',')[0])).toEqual(['ask', 'ask', 'deny', 'deny', 'deny']);
    expect(outcome([], connecting(to[0]), { default_action: 'deny' })).toBe('deny, as private');
  });

  it("includes this machine's own public one", () => {
    expect(outcome([rule('allow', '*')], connecting('11.0.0.1:22', 'me.test'))).toBe('deny, as private');
  });
});

it('is not allowed by a default, and not stopped by a guardrail about files', () => {
  expect(outcome([], connecting('a.test:443'), { profile: 'permissive' })).toBe('ask');
  const guarded = { profile: 'strict', guardrails: { workspace_root: '/srv' } };
  expect(outcome([rule('allow', '*')], connecting('www.envoy.test:443'), guarded)).toBe('allow');
});

it('needs the fetch grant in a task', () => {
  const actionWith = (grants) => {
    const plan = { tasks: [{ id: 't', grants }], isolation: null };
    const policy = policyOfTask(policyOf({ rules: [rule('allow', '*')] }), plan, 't');
    return verdictOn(policy, connecting('a.test:443')).action;
  };
  expect([actionWith(['command']), actionWith(['command', 'fetch'])]).toEqual(['deny', 'allow']);
});

it.each(['token.actions.example.test:443', 'vault.secret:8200', 'api-token:18080', 'password:5432'])(
  'shows %s whole, though it sounds secret',
  (to) => {
    const shown = showQuestion(connecting(to), new Redactor([]));
    expect(shown).toMatchObject({ subject: to, summary: `Connect to ${to}` });
  },
);

it('does not count a denied connection as a turn that ended on a denial', () => {
  const run = new Scenario({ policies: { rules: [rule('deny', 'a.test')] } });
  run.open('a.test:443', { question: connecting('a.test:443'), held: true });
  expect(run.last('DecisionMade').decision).toBe('deny');
  run.finding();
  run.facts(run.fact('TurnEnded', { seenBy: 'hook' }));
  expect(run.last('TurnEnded').how).toBe('finished');
});
