import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { watch, type Watched } from '../../../../test/support/watched.js';

const panel = (...rows) => `\x1b[2J\x1b[9H${['', ...rows, ''].map((row) => `  ┃  ${row}\r\n`).join('')}`;
// As Kilo 7.7.7 draws them.
const SCREENS = {
  permission: panel(
    '△ Permission required',
    '  # Shell command',
    '',
    '$ touch x',
    '',
    '',
    ' Allow once   Allow always   Reject',
  ),
  reason: panel('△ Reject permission', '', 'Tell Kilo what to do differently', '', '', '    enter confirm  esc cancel'),
  idle: `\x1b[2J\x1b[9H  ╹${'▀'.repeat(20)}\r\n  ctrl+p commands`,
};
const PROGRAM = `
  const screens = JSON.parse(process.env.SCREENS);
  process.stdin.setRawMode(true).on('data', (keys) => {
    require('fs').appendFileSync('keys', keys);
    process.stdout.write(screens.shift() ?? '');
  });
  process.stdout.write(screens.shift());`;

let program: Watched;
afterEach(() => program.end());

it.each([
  ['confirms the panel that asks for a reason', ['permission', 'reason', 'idle'], '\x1b\r', 'all'],
  ['sends no Enter where Esc was enough', ['permission', 'idle'], '\x1b', 'all'],
  ['is not counted as written while that panel stays', ['permission', 'reason'], '\x1b\r', 'screen_changed'],
])('a denial by key %s', async (_, screens, keys, result) => {
  const env = { SCREENS: JSON.stringify(screens.map((name) => SCREENS[name])) };
  program = await watch({ argv: [process.execPath, '-e', PROGRAM], env, adapter: 'opencode' });
  expect(await program.next()).toMatchObject({ kind: 'command', subject: 'touch x' });
  const [step] = program.agent.stepsForAnswer({ choice: 'deny' });
  expect(await step.send(2000)).toBe(result);
  expect(readFileSync(join(program.cwd, 'keys'), 'utf8')).toBe(keys);
});
