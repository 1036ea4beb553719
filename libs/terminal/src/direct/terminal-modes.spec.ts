import { OutputFilter } from '../screen/output-filter.js';
import { TerminalModes } from './terminal-modes.js';

function after(output) {
  const modes = new TerminalModes();
  new OutputFilter((sequence) => modes.take(sequence)).take(Buffer.from(output));
  return modes;
}

it.each([
  ['\x1b[?1002;1006h\x1b[?25l', '\x1b[?1002l\x1b[?1006l\x1b[?25h'],
  ['\x1b[>1u\x1b[?1049h\x1b[>7u\x1b[>3u', '\x1b[<2u\x1b[?1049l\x1b[<1u'],
  ['\x1b[=5u\x1b[>4;2m', '\x1b[>4m\x1b[=0u'],
  ['\x1b=\x1b[5 q\x1b]11;#000\x07', '\x1b>\x1b[0 q\x1b]111\x07'],
  ['\x1b[2;9r', '\x1b7\x1b[r\x1b8'],
  ['\x1b[>1u\x1b[<u\x1b[?2004h\x1b[?2004l\x1b]11;?\x07', ''],
  ['\x1b[>1u\x1b[?1000h\x1bc', ''],
])('undoes %j, and does it again', (output, reset) => {
  const modes = after(output);
  expect(modes.resetting()).toBe(`${reset}\x1b[0m`);
  expect(after(output + modes.resetting()).setting()).toBe('');
  expect(after(modes.setting()).resetting()).toBe(modes.resetting());
});

it.each([
  ['[I', '[?1004h', '[?1004l'],
  ['[?997;2n', '[?2031h', '[?2031l'],
  ['[48;24;80;0;0t', '[?2048h', '[?2048l'],
  ['[121;1:3u', '[>3u', '[<u'],
])('lets a terminal say ESC %j only after ESC %j', (report, on, off) => {
  const outputs = ['', `\x1b${on}`, `\x1b${on}\x1b${off}`];
  expect(outputs.map((output) => after(output).announces(`\x1b${report}`))).toEqual([false, true, false]);
});
