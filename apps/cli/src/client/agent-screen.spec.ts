import { Screen } from '#terminal/screen/screen';
import { AgentScreen } from './agent-screen.js';

const SIZE = { cols: 40, rows: 10 };
const stateOf = (screen) => [screen.rows(), screen.cursor, screen.alternate, screen.bracketedPaste];

it.each([
  ['main', 'before\r\n\x1b[?25l\x1b[31m'],
  ['alternate', 'shell\r\n\x1b[?2004;1049h\x1b[3;3Hbefore\x1b[31m'],
])('leaves the %s screen as if it had never been covered, however much was printed meanwhile', (_, start) => {
  const [covered, plain] = [new Screen(SIZE), new Screen(SIZE)];
  let wipes = 0;
  const screen = new AgentScreen({ write: (bytes) => covered.write(Buffer.from(bytes)) }, () => wipes++);
  const print = (text) => (screen.write(Buffer.from(text), SIZE), plain.write(Buffer.from(text)));
  print(start);
  screen.cover();
  covered.write(Buffer.from('the card'));
  print('during');
  expect(covered.rows()).toEqual(['the card']);
  for (let count = 0; count < 30; count++) print(`\r${count}`.repeat(15_000));
  screen.uncover();
  print(' after');
  expect([wipes, stateOf(covered)]).toEqual([1, stateOf(plain)]);
});
