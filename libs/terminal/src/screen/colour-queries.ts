import type { Terminal } from '@xterm/headless';

const WHITE = 'rgb:ffff/ffff/ffff';
const BLACK = 'rgb:0000/0000/0000';
/** Foreground, background and cursor, by the number of the query. Viewers differ, so we claim a dark theme. */
const THEME = new Map([
  [10, WHITE],
  [11, BLACK],
  [12, WHITE],
]);
const PALETTE = 4;
const BASIC_COLOURS =
  '000000 cd0000 00cd00 cdcd00 0000ee cd00cd 00cdcd e5e5e5 7f7f7f ff0000 00ff00 ffff00 5c5cff ff00ff 00ffff ffffff'.split(
    ' ',
  );

/** A headless xterm has no colours, so it would leave a program that asks for them waiting. */
export function answerColourQueries(terminal: Terminal, reply: (text: string) => void): void {
  for (const first of THEME.keys()) {
    terminal.parser.registerOscHandler(first, (data) => {
      // Each further parameter is about the next colour.
      data.split(';').forEach((parameter, offset) => {
        const colour = THEME.get(first + offset);
        if (parameter === '?' && colour) reply(`\x1b]${first + offset};${colour}\x1b\\`);
      });
      return true;
    });
  }
  terminal.parser.registerOscHandler(PALETTE, (data) => {
    for (const [, index] of data.matchAll(/(\d+);\?/g)) {
      if (Number(index) < 256) reply(`\x1b]${PALETTE};${Number(index)};${paletteColour(Number(index))}\x1b\\`);
    }
    return true;
  });
}

function paletteColour(index: number): string {
  const hex = (level: number) => level.toString(16).padStart(2, '0');
  const cube = (step: number) => hex(step === 0 ? 0 : 55 + step * 40);
  const cell = index - 16;
  const rgb =
    BASIC_COLOURS[index] ??
    (index >= 232
      ? hex(8 + (index - 232) * 10).repeat(3)
      : cube(Math.floor(cell / 36)) + cube(Math.floor(cell / 6) % 6) + cube(cell % 6));
  return rgb.replace(/(..)(..)(..)/, 'rgb:$1$1/$2$2/$3$3');
}
