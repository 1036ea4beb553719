import { endReasonInWords, isGuardrailReason, reasonInWords, whyAsked } from './reasons.js';

it.each([
  ['default_action', null, 'ask', 'No rule covers this.'],
  ['rule_match', 'deploys', 'ask', 'Rule "deploys" says to ask.'],
  [
    'dry_run',
    'rm',
    'deny',
    'The policy is on a dry run, so it asks about everything. The rules would deny it. Matching rule: "rm".',
  ],
])('says why a prompt waits: %s', (reason, rule, proposedAction, words) => {
  expect(whyAsked({ reason, rule, proposedAction })).toBe(words);
});

it('shows a stored code that it has no words for', () => {
  expect(reasonInWords('from_a_newer_build')).toBe('The reason given is "from a newer build".');
  expect(reasonInWords('constructor')).toBe('The reason given is "constructor".');
  expect(endReasonInWords('moved_away')).toBe('moved away');
  expect(isGuardrailReason('toString')).toBe(false);
});
