import { spawn } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { BELAY, Installation, until } from '../support/belay.js';

/** A block of commands, and the block of output that may follow it. */
const STEP = /(<!-- not played -->\n\n)?```sh\n(.*?)```\n(?:\n```text\n(.*?)```\n)?/gs;
const END_OF_STEP = '<end of step>';

const stepsOf = (page) =>
  [...readFileSync(page, 'utf8').matchAll(STEP)]
    .filter(([, skipped]) => !skipped)
    .map(([, , commands, shown = '']) => ({ commands, shown }));

/** Columns vary in width, and durations in their unit. */
const wordsOf = (output) =>
  output
    .replace(/(\d) m?s\b/g, '$1')
    .trim()
    .split(/\s+/);

/** Ids, times and hashes differ in each run, so a word that the page shows with a digit stands for any word. */
const varies = (word) => /\d/.test(word);

const user = new Installation();
user.data = join(user.root, '.local/state/belay');
const bin = join(user.root, 'bin');
mkdirSync(bin);
symlinkSync(BELAY, join(bin, 'belay'));
const shell = spawn('bash', { cwd: user.root, env: { ...user.env, PATH: `${bin}:${user.env.PATH}` } });
const lines = createInterface({ input: shell.stdout })[Symbol.asyncIterator]();

afterAll(() => {
  shell.stdin.end();
  return user.remove();
});

async function type(commands) {
  shell.stdin.write(`{ ${commands.replaceAll('/tmp/shop', user.cwd)}} </dev/null 2>&1; echo '${END_OF_STEP}'\n`);
  let output = '';
  for (let line = await lines.next(); !line.done && line.value !== END_OF_STEP; line = await lines.next()) {
    output += `${line.value}\n`;
  }
  return output.replaceAll(user.cwd, '/tmp/shop');
}

it('the tutorial, and the audit of its run, print what their pages show', async () => {
  const steps = ['docs/tutorial.md', 'docs/how-to/replay-an-audit.md'].flatMap(stepsOf);
  expect(steps.length).toBeGreaterThan(10);
  /** What this run printed for each varying word of the pages, so that a later command gets the real id. */
  const actual = new Map();

  for (const { commands, shown } of steps) {
    const expected = wordsOf(shown);
    let printed;
    const masked = () => printed.map((word, at) => (varies(expected[at]) ? expected[at] : word)).join(' ');
    const play = async () => {
      printed = wordsOf(await type(commands.replace(/\S+/g, (word) => actual.get(word) ?? word)));
      return masked() === expected.join(' ');
    };
    // A reader is slower than the agent. A step that only looks is repeated until the agent has caught up.
    const onlyLooks = shown !== '' && !/^belay (run|allow) /m.test(commands);
    if (onlyLooks) await until('the output', play, 20_000).catch(() => 'the assertion below shows the difference');
    else await play();

    expect(`${commands}${masked()}`).toBe(`${commands}${expected.join(' ')}`);
    expected.forEach((word, at) => varies(word) && actual.set(word, printed[at]));
  }
});
