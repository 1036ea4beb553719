import { commandLine } from '#domain/launch';
import { commandToResume } from './resume.js';

const shown = (...argv) => ({ shown: commandLine(argv) });

it.each([
  ['claude', shown('claude', '--verbose', "don't stop", '--model', 'm'), 'claude --verbose --model m --resume ID'],
  ['claude', shown('claude', '--add-dir', 'a', "b's", '-r', 'old', '--', 'go'), "claude --add-dir a b's --resume ID"],
  ['claude', shown('npx', 'claude', '--session-id=old', 'key [REDACTED]\\n'), 'npx claude --resume ID'],
  ['claude', { given: ['claude', '-c', '-p', 'more'] }, 'claude -p --resume ID more'],
  [
    'codex',
    shown('codex', '-s', 'read-only', 'resume', 'old', '--search', 'go'),
    'codex -s read-only --search resume ID',
  ],
  ['codex', { given: ['codex', 'exec', '--json', 'more'] }, 'codex exec --json resume ID more'],
  ['gemini', { earlier: ['gemini', '-y', '-i', 'go', '-m', 'm'] }, 'gemini -y -m m --resume ID'],
  ['opencode', shown('opencode', 'web-app', '--prompt', 'go'), 'opencode --session ID web-app'],
  ['opencode', { given: ['opencode', 'run', 'more'] }, 'opencode run --session ID more'],
])('resumes %s from %j', async (adapter, origin, line) => {
  expect(await commandToResume(adapter, 'ID', origin)).toEqual(line.split(' '));
});

it.each([
  ['aider', shown('aider'), 'unsupported'],
  ['claude', shown('bash', '-c', 'cd app && claude'), 'wrapped'],
  ['claude', shown('claude', '-p', 'go'), 'headless'],
  ['claude', { shown: 'env KEY=[REDACTED] claude' }, 'hidden'],
  ['claude', { shown: "claude 'a long messa…" }, 'hidden'],
])('does not resume %s from %j', async (adapter, origin, why) => {
  expect(await commandToResume(adapter, 'ID', origin)).toBe(why);
});
