import { jest } from '@jest/globals';
import { systemClock, systemEntropy } from '#platform/system';
import { Notes } from '#platform/notes';
import { NOT_TAKEN_AFTER_MS } from '#domain/run/deliveries/write-preconditions';
import { PromptReporter } from './prompt-reporter.js';
import { SessionSecrets } from './session-secrets.js';

const actor = { name: 'ann', role: 'operator', connection: 'ann' };
let facts, secrets;

function reporter() {
  [facts, secrets] = [[], new SessionSecrets(Notes.NONE)];
  const context = {
    agentId: 'a',
    process: 1,
    secrets,
    notes: Notes.NONE,
    nextPromptId: () => `p${facts.length}`,
    markInRecording: () => null,
  };
  const ports = { clock: systemClock, entropy: systemEntropy, resolvePaths: () => ({ cwd: '/', paths: {} }) };
  return new PromptReporter({ ...context, report: (fact) => facts.push(fact) }, ports);
}

const detected = (subject, kind = 'command') => ({
  question: {
    kind,
    summary: 'asks',
    subject,
    exact: true,
    risk: 'unknown',
    choices: [],
    takesText: true,
    toolCall: null,
  },
  guardMs: 0,
});

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

it("raises again a dialog that outlived both its answer and someone's keys, still marked as typed over", () => {
  const prompts = reporter();
  prompts.opened(detected('ls'));
  prompts.answered(prompts.open);
  prompts.typedOver(actor, 'x');
  jest.advanceTimersByTime(NOT_TAKEN_AFTER_MS);
  expect(facts.slice(2)).toMatchObject([
    { type: 'PromptOpened', promptId: 'p2', notTakenOf: 'p0' },
    { type: 'PromptTypedOver', promptId: 'p2', actor },
  ]);
});

it('signs the whole subject, with a key that no other process has', () => {
  const signatures = (...subjects) => {
    const prompts = reporter();
    for (const subject of subjects) prompts.opened(detected(subject));
    return facts.map(({ signature }) => signature);
  };
  const long = 'x'.repeat(50_000);
  const [first, again, other] = signatures(`${long}1`, `${long}1`, `${long}2`);
  expect(again).toBe(first);
  expect(new Set([first, other, ...signatures(`${long}1`)]).size).toBe(3);
});

it('learns what is typed at a credential prompt as a secret, corrections included', () => {
  const prompts = reporter();
  prompts.opened(detected(null, 'credential'));
  for (const key of 'swordfisj\x7fh-42\r') prompts.typedOver(actor, key);
  expect(secrets.redactor.redact('it was swordfish-42')).toBe('it was [REDACTED]');
});

it('cuts a question that would not fit in a message, which is then not exact', () => {
  reporter().opened(detected(`echo ${'word '.repeat(200_000)}`));
  expect(facts[0].question.exact).toBe(false);
  expect(JSON.stringify(facts[0]).length).toBeLessThan(512 * 1024);
});
