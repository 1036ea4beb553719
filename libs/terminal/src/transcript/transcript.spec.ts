import fc from 'fast-check';
import { loadCast } from '../../../../test/support/recordings.js';
import { Screen } from '../screen/screen.js';
import { Transcript } from './transcript.js';

const SIZE = { cols: 20, rows: 5 };
const CLEAR = '\x1b[H\x1b[2J';

/** A number is a pause of that many milliseconds. */
function transcribed(steps, { size = SIZE, ends = true } = {}) {
  const transcript = new Transcript(size);
  let [text, now] = ['', 0];
  for (const step of steps) {
    if (typeof step === 'string') text += transcript.push(step, now);
    else for (const until = now + step; now < until;) text += transcript.tick((now += Math.min(100, until - now)));
  }
  return ends ? text + transcript.end() : text;
}

const printed = (lines) => lines.map((line) => `${line}\r\n`).join('');

describe('an ordinary program', () => {
  it('comes through whole, however its output is cut and whenever it pauses', () => {
    const line = fc.array(fc.constantFrom('a', ' ', '\t', 'é', '漢', '😀', '│', 'word '.repeat(30)), { maxLength: 6 });
    fc.assert(
      fc.property(fc.array(line), fc.integer({ min: 1, max: 40 }), fc.nat(3000), (parts, every, pause) => {
        const lines = parts.map((each) => each.join(''));
        const output = [...printed(lines.map((text) => `\x1b]0;title\x07\x1b[1;32m${text}\x1b(B\x1b[m\x1b[K`))];
        const steps = [];
        while (output.length > 0) steps.push(output.splice(0, every).join(''), pause);
        expect(transcribed(steps)).toBe(lines.map((text) => `${text}\n`).join(''));
      }),
    );
  });

  it.each([
    ['a progress bar', [' 10%\r', 100, ' 60%\r', 100, '100%\r\n'], '100%\n'],
    ['a spinner that is erased', ['-', '\b\\', '\b|', '\x1b[1G\x1b[0Kdone\r\n'], 'done\n'],
    ['a last line with no end', ['one\r\ntwo'], 'one\ntwo'],
    ['bells', ['a\x07b\x00\r\n'], 'ab\n'],
    ['a line that is redrawn after it was told', ['Waiting', 1000, '\r\x1b[2KDone\r\n'], 'Waiting\nDone\n'],
    ['an endless line', ['x'.repeat(200_000), '\r\n'], `${'x'.repeat(200_000)}\n`],
  ])('is transcribed plainly with %s', (_, steps, expected) => expect(transcribed(steps)).toBe(expected));

  it('has its question emitted while it waits', () => {
    expect(transcribed(['Go? [y/N] ', 400], { ends: false })).toBe('Go? [y/N] ');
  });

  it('loses no line, long or repeated, after it has once moved the cursor up', () => {
    const lines = Array.from({ length: 900 }, (_, at) => (at % 3 ? 'same' : `${at} ${'漢字 long '.repeat(at % 40)}.`));
    const steps = ['first\r\n10%\r', '\x1b[A\x1b[B\x1b[Kpulled\r\n', printed(lines.slice(0, 700)), 2000];
    const slowly = lines.slice(700).flatMap((line) => [printed([line]), 700]);
    expect(transcribed([...steps, ...slowly]).split('\n')).toEqual(['first', 'pulled', ...lines, '']);
  });
});

describe('a program that redraws', () => {
  const frames = (draw) => Array.from({ length: 100 }, (_, at) => [draw(`${'-\\|/'[at % 4]} busy ${at}`), 100]).flat();

  it('has its lines emitted once, and its spinner not at all', () => {
    const spinning = frames((spinner) => `\x1b[2;1H\x1b[J${spinner}\r\n────\r\n> type here`);
    const steps = ['\x1b[?1049hthe task', ...spinning];
    expect(transcribed(steps, { ends: false })).toBe('the task\n');
    expect(transcribed([...steps, '\x1b[2;1H\x1b[Jthe result\x1b[?1049l'])).toBe('the task\nthe result\n');
  });

  it('is not emitted again each time that it wipes the screen and prints all its history', () => {
    const history = Array.from({ length: 12 }, (_, at) => `step ${at}`);
    const steps = frames((spinner) => `${CLEAR}\x1b[3J${printed(history)}${spinner}`);
    expect(transcribed(steps).split('\n')).toEqual([...history, '- busy 0', '/ busy 99', '']);
  });

  it.each([
    ['claude', 'three-commands'],
    ['codex', 'shell-allow'],
    ['gemini', 'shell-allow'],
  ])('as %s does, gives its conversation once and no control character', (agent, name) => {
    const { size, events } = loadCast(agent, name);
    const screen = new Screen(size);
    const outputs = events.filter(({ type }) => type === 'output');
    const steps = outputs.flatMap(({ atMs, bytes }, at) => [
      atMs - (outputs[at - 1]?.atMs ?? 0),
      Buffer.from(screen.write(bytes)).toString(),
    ]);
    const text = transcribed(steps, { size });
    expect(text.match(/Please do the|All done\./g)).toEqual(['Please do the', 'All done.']);
    expect(text).not.toMatch(/(?!\n)\p{Cc}/u);
    expect(text.split('\n').length).toBeLessThan(60);
  });
});
