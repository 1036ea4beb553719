import { ANN, notWritten, policyOf, Scenario } from '../../../test/scenario.js';
import { numberOrLabel } from '../../menu.js';

const menuOf = (labels, more = {}) => ({
  options: labels.map((label) => ({ label })),
  multiple: false,
  hasMore: false,
  ...more,
});
const FLAVOURS = menuOf(['Plain', 'Spicy', 'Sweet']);
const YES_NO = {
  ...menuOf([]),
  options: [
    { label: 'No', means: 'deny' },
    { label: 'Yes', means: 'allow' },
  ],
};
const chooses = (choose, questions = ['Pick *']) => ({ name: 'usual', match: { questions }, action: 'allow', choose });

function asking(menu, { rules, question, subject = 'Pick one', ...policies } = {}) {
  const run = new Scenario({ policies: { ...(rules && { rules }), ...policies } });
  const asked = menu === YES_NO ? { kind: 'confirm' } : { kind: 'question', choices: [] };
  run.open(subject, {
    question: { ...asked, takesText: false, menu, ...question },
    shown: { summary: subject, subject, toolCall: null, menu },
  });
  return run;
}

describe('a person at a menu', () => {
  it.each([[{ options: [2] }], [{ options: ['Spicy'] }], [{ text: 'Spicy' }]])('chooses with %j', (answer) => {
    const run = asking(FLAVOURS);
    expect(run.pending).toMatchObject({ menu: FLAVOURS, takesOptions: true, takesText: false, decisions: [] });
    run.answer(answer);
    expect(run.last('DecisionMade')).toMatchObject({ decision: 'ask', options: [{ number: 2, label: 'Spicy' }] });
  });

  it.each([[[]], [[0]], [[4]], [[1, 2]], [['spicy']], [['2']]])('cannot choose %j', (options) => {
    expect(asking(FLAVOURS).answer({ options })).toBe('option_invalid');
  });

  it('names by its number an option whose label is there twice', () => {
    const run = asking(menuOf(['Same', 'Same']));
    expect(run.answer({ options: ['Same'] })).toBe('option_invalid');
    expect(run.answer({ options: [2] })).toEqual(['DecisionMade']);
  });

  it('means a label by digits, where the labels are numbers', () => {
    expect([numberOrLabel(FLAVOURS, '2'), numberOrLabel(menuOf(['3', '2', '1']), '1')]).toEqual([2, '1']);
  });

  it('can name an unlisted option of a list that scrolls, but never has typed text taken for one', () => {
    const run = asking({ ...FLAVOURS, hasMore: true });
    expect(run.answer({ text: 'hunter2' })).toBe('option_invalid');
    expect(run.answer({ options: ['two\nlines'] })).toBe('option_invalid');
    run.answer({ options: ['Sour'] });
    expect(run.last('DecisionMade').options).toEqual([{ number: null, label: 'Sour' }]);
  });

  it('types into the field of a menu that has one, even the label of an option', () => {
    const run = asking(FLAVOURS, { question: { takesText: true } });
    run.answer({ text: 'Spicy' });
    expect(run.last('DecisionMade')).not.toHaveProperty('options');
  });

  it.each([
    [[], []],
    [
      [3, 'Sweet', 1],
      ['Sweet', 'Plain'],
    ],
  ])('ticks %j', (options, labels) => {
    const run = asking({ ...FLAVOURS, multiple: true });
    run.answer({ options });
    expect(run.last('DecisionMade').options.map(({ label }) => label)).toEqual(labels);
  });

  it('denies by choosing No, and cannot choose Yes where the policy denies', () => {
    const run = asking(YES_NO, { subject: 'bad idea', max_consecutive_auto_decisions: 1 });
    run.finding(notWritten('not_accepted'));
    expect(run.answer({ options: ['Yes'] })).toBe('unsupported_decision');
    run.answer({ text: 'No' });
    expect(run.last('DecisionMade')).toMatchObject({ decision: 'deny', by: 'human' });
  });

  it('has no options at any other prompt', () => {
    const run = new Scenario();
    run.open('Go on?');
    expect(run.answer({ options: [1] })).toBe('unsupported_decision');
  });
});

describe('a rule that chooses', () => {
  it('answers with its option', () => {
    expect(asking(FLAVOURS, { rules: [chooses('Sweet')] }).last('DecisionMade')).toMatchObject({
      by: 'policy',
      rule: 'usual',
      options: [{ number: 3, label: 'Sweet' }],
    });
  });

  it('denies by choosing No', () => {
    const decided = asking(YES_NO, { rules: [chooses('No')] }).last('DecisionMade');
    expect([decided.decision, decided.options]).toEqual(['deny', undefined]);
  });

  it.each([
    ['the option is missing', { rules: [chooses('Sour')] }, 'default_action'],
    ['it names two of a menu that takes one', { rules: [chooses(['Plain', 'Sweet'])] }, 'default_action'],
    ['its label is only the number of an option', { rules: [chooses('2')] }, 'default_action'],
    ['the question is another', { rules: [chooses('Sweet', ['Other'])] }, 'default_action'],
    ['it names no option', { rules: [chooses(undefined)] }, 'default_action'],
    ['the question may be cut', { rules: [chooses('Sweet')], question: { exact: false } }, 'subject_not_exact'],
    ['the policy is on a dry run', { rules: [chooses('Sweet')], dry_run: true }, 'dry_run'],
    [
      'an earlier rule asks',
      { rules: [{ ...chooses(), name: 'wait', action: 'ask' }, chooses('Sweet')] },
      'rule_match',
    ],
  ])('leaves the menu to a person if %s', (_, given, reason) => {
    const run = asking(FLAVOURS, given);
    expect([run.pending.evaluation.reason, run.last('DecisionMade')]).toEqual([reason, undefined]);
  });

  it('does not say yes to a question that is no menu', () => {
    const run = new Scenario({ policies: { rules: [chooses('No')] } });
    run.open('Pick this? [y/N]');
    expect(run.last('DecisionMade')).toBeUndefined();
  });

  it('leaves the menu to a person once its option was not found', () => {
    const run = asking({ ...FLAVOURS, hasMore: true }, { rules: [chooses('Sour')] });
    run.finding(notWritten('option_not_reached'));
    expect(run.pending).toMatchObject({ takesOptions: true, evaluation: { reason: 'option_not_reached' } });
  });

  it.each([{ action: 'deny' }, { match: { kinds: ['question'] } }])('is refused with %j', (wrong) => {
    expect(() => policyOf({ rules: [{ ...chooses('Sweet'), ...wrong }] })).toThrow(/choose.*needs `action: allow`/);
  });
});

describe('a request that the journal has cut', () => {
  const cut = (shown, question) => {
    const run = new Scenario();
    run.open('long', { question, shown: { summary: 'long', subject: 'long', toolCall: null, ...shown } });
    return run;
  };
  const long = 'x'.repeat(20_000);
  const toolCall = (query) => ({ name: 'db', arguments: { query } });

  it.each([
    ['subject', { subject: 'x…' }, { subject: long }],
    ['argument', { toolCall: toolCall('x…') }, { toolCall: toolCall(long) }],
  ])('in its %s is agreed to only by someone who was shown all of it', (_, shown, question) => {
    const run = cut(shown, question);
    expect(run.pending.cut).toBe(true);
    expect([run.answer({ choice: 'allow' }), run.answer({ text: 'y' })]).toEqual(['request_cut', 'request_cut']);
    const command = { type: 'Answer', actor: ANN, promptId: run.promptId, answer: { choice: 'allow' } };
    expect(run.when({ ...command, wasShownWhole: true })).toEqual(['DecisionMade']);
    expect(cut(shown, question).answer({ choice: 'deny' })).toEqual(['DecisionMade']);
  });

  it('is not one that ends in an ellipsis of its own', () => {
    expect(cut({ subject: 'Go on…' }, { subject: 'Go on…' }).answer()).toEqual(['DecisionMade']);
  });
});
