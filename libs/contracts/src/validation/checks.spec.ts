import 'reflect-metadata';
import { PROFILES } from '#domain/policy/profiles';
import { CommandRequest, FactsReport } from '../messages/supervisor.js';
import { problemsWith } from './checks.js';

const actor = { name: 'ann', role: 'operator', connection: 'c' };
const ofCommand = (command) =>
  problemsWith(CommandRequest, { runId: 'run00001', expiresAt: 1, command: { actor, ...command } }).join();
const ofFacts = (...facts) =>
  problemsWith(FactsReport, { runId: 'run00001', hosting: 'h', epoch: 1, first: 1, facts }).join();

describe('a command', () => {
  const reload = (policy) => ofCommand({ type: 'ReloadPolicy', policy, tightened: [{ agentId: 'a', policy }] });

  it('needs the fields of its own type, and may have no other', () => {
    expect(ofCommand({ type: 'Answer', promptId: 'p', answer: { choice: 'deny' } })).toBe('');
    expect(ofCommand({ type: 'Answer', promptId: 'p', answer: { text: 'blue' } })).toBe('');
    expect(ofCommand({ type: 'Answer', promptId: 'p', answer: { choice: 'maybe' } })).toMatch(/in answer, choice must/);
    expect(ofCommand({ type: 'Answer', answer: { choice: 'deny' } })).toMatch(/promptId must be a string/);
    expect(ofCommand({ type: 'End', agentId: 'a' })).toMatch(/agentId should not exist/);
  });

  it.each(['TakeOver', 'Type', 'constructor', undefined])('is refused with the type %s', (type) => {
    expect(ofCommand({ type })).toMatch(/type must be one of Answer, /);
  });

  it.each(Object.keys(PROFILES))('may carry the %s profile as its policy', (name) => {
    expect(reload(PROFILES[name])).toBe('');
  });

  it('is refused when a rule has an unknown matcher or action', () => {
    const withRule = (rule) => reload({ ...PROFILES.custom, rules: [{ name: 'r', action: 'allow', ...rule }] });
    expect(withRule({ match: { commands: ['ls'] } })).toBe('');
    expect(withRule({ match: { branches: ['main'] } })).toMatch(/branches should not exist/);
    expect(withRule({ match: {}, action: 'permit' })).toMatch(/action must be one of/);
  });
});

describe('a fact', () => {
  const exited = { type: 'Exited', agentId: 'a', process: 1, exitCode: 0, signal: null, signalled: false };

  it('needs the fields of its own type, and may have others', () => {
    expect(ofFacts(exited, { ...exited, added: 1 }, { type: 'RunnerShuttingDown' })).toBe('');
    expect(ofFacts(exited, { ...exited, exitCode: '0' })).toMatch(/exitCode must be an integer/);
    expect(ofFacts({ ...exited, signal: undefined })).toMatch(/signal must be a string/);
    expect(ofFacts({ ...exited, type: 'PromptOpened', promptId: 'p', question: {} })).toMatch(/in question, kind must/);
  });

  it.each([null, 7, {}, { type: 'Vanished' }])('is refused as %j', (fact) => {
    expect(ofFacts(fact)).toMatch(/type must be one of Started, /);
  });
});
