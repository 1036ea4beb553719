import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { chooseFrom } from '#domain/menu';
import { watch, type Watched } from '../../../../test/support/watched.js';

const WIDGETS = fileURLToPath(new URL('../../../../test/support/widgets.js', import.meta.url));
const FEW = ['Plain', 'Spicy hot', 'Sweet'];
const LONG = `Very ${'long '.repeat(25)}label`;

const MENU = { kind: 'question', subject: 'Pick a flavour', exact: true, takesText: false, choices: [] };
const YES_NO = { kind: 'confirm', choices: ['allow', 'deny'] };
const TEXT = { kind: 'question', takesText: true };

/** For each widget: how it is asked, which options are listed, the answer, and the value that the program must get. */
const CASES = {
  select: { asked: MENU, lists: FEW, choose: ['Sweet'], gets: 'Sweet' },
  described: { asked: MENU, lists: ['Plain', 'Sweet'], choose: [2], gets: 'Sweet' },
  scrolling: { asked: { ...MENU, menu: { hasMore: true } }, choose: ['item 11'], gets: 'item 11' },
  bounded: { asked: { ...MENU, menu: { hasMore: true } }, choose: ['item 1'], gets: 'item 1' },
  wrapped: { asked: MENU, lists: ['Plain', LONG, 'Sweet'], choose: [2], gets: LONG },
  search: { asked: MENU, lists: FEW, choose: ['Spicy hot'], gets: 'Spicy hot' },
  numbered: { asked: { ...MENU, takesText: true }, lists: FEW, choose: ['Spicy hot'], gets: 'Spicy hot' },
  checkbox: { asked: MENU, lists: FEW, ticked: ['Plain'], choose: [2, 3], gets: ['Spicy hot', 'Sweet'] },
  grouped: { asked: MENU, lists: FEW, ticked: ['Plain'], choose: [2, 3], gets: ['Spicy hot', 'Sweet'] },
  toggle: { asked: { ...MENU, ...YES_NO }, answer: { choice: 'deny' }, gets: false },
  confirm: { asked: YES_NO, answer: { choice: 'deny' }, gets: false },
  text: { asked: TEXT, answer: { text: 'mint chip' }, gets: 'mint chip' },
  placeholder: { asked: TEXT, answer: { text: 'mint chip' }, gets: 'mint chip' },
  number: { asked: TEXT, answer: { text: '42' }, gets: 42 },
  password: { asked: { kind: 'credential', takesText: true }, answer: { text: 'open sesame' }, gets: 'open sesame' },
};

CASES.invisible = CASES.password;

const COMMON = ['select', 'select', 'described', 'wrapped', 'search', 'checkbox', 'text', 'password'];
const LIBRARIES = {
  prompts: [...COMMON, 'invisible', 'scrolling', 'toggle', 'confirm', 'number'],
  enquirer: [...COMMON, 'toggle', 'confirm', 'number'],
  inquirer: [...COMMON, 'scrolling', 'bounded', 'numbered', 'confirm', 'number'],
  clack: [...COMMON, 'scrolling', 'grouped', 'toggle', 'placeholder'],
};

let program: Watched;
const widgets = async (library, names, env = {}) =>
  (program = await watch({
    argv: ['env', ...Object.entries(env).map((it) => it.join('=')), process.execPath, WIDGETS, library, ...names],
  }));
const got = () => {
  const file = join(program.cwd, 'got');
  return existsSync(file) ? readFileSync(file, 'utf8').split('\n').slice(0, -1) : [];
};
const labels = (options) => options.map(({ label }) => label);
const send = (question, named) =>
  program.agent.stepsForAnswer({ options: chooseFrom(question.menu, named) })[0].send(2000);

afterEach(() => program.end());

async function play(cases, parse) {
  for (const [at, { name, asked, lists, ticked, choose, answer, gets }] of cases.entries()) {
    const question = await program.next();
    expect({ name, ...question }).toMatchObject({ name, ...asked });
    if (lists) expect([name, labels(question.menu.options)]).toEqual([name, lists]);
    if (ticked) expect(labels(question.menu.options.filter(({ checked }) => checked))).toEqual(ticked);
    await program.answer(answer ?? { options: chooseFrom(question.menu, choose) });
    expect([name, parse(await program.until(() => got()[at]))]).toEqual([name, gets]);
  }
  await program.until(() => program.seen.exit);
  expect(program.seen.prompts).toHaveLength(cases.length);
}

describe.each(Object.entries(LIBRARIES))('the real %s', (library, names) => {
  it('gets from each of its widgets just the value that was chosen', async () => {
    await widgets(library, names);
    await play(
      names.map((name) => ({ name, ...CASES[name] })),
      JSON.parse,
    );
  });
});

it.each(Object.keys(LIBRARIES))('takes the default of a field of %s for an Enter alone', async (library) => {
  await widgets(library, ['text']);
  await play([{ name: 'text', asked: TEXT, answer: { text: '' }, gets: 'vanilla' }], JSON.parse);
});

it.each([
  ['prompts', 'unknown', {}],
  ['enquirer', 'unknown', {}],
  ['enquirer', 'form', {}],
  ['clack', 'unknown', {}],
  ['prompts', 'toggle', { FORCE_COLOR: '0' }],
  ['clack', 'checkbox', { NO_COLOR: '1' }],
])('offers no answer to a widget whose state it cannot see: %s %s %j', async (library, name, env) => {
  await widgets(library, [name], env);
  const question = await program.next();
  expect(question).toMatchObject({ kind: 'other', choices: [], takesText: false });
  expect(question.menu).toBeUndefined();
});

it('confirms nothing if an option is not in the list, and can then choose another', async () => {
  await widgets('inquirer', ['scrolling', 'bounded']);
  for (const at of [0, 1]) {
    const question = await program.next();
    expect(await send(question, ['item 99'])).toBe('option_not_reached');
    expect(got()).toHaveLength(at);
    expect(await send(question, [2])).toBe('all');
    expect(JSON.parse(await program.until(() => got()[at]))).toBe(question.menu.options[1].label);
  }
});

it('lets a person choose from a list with a pointer in any other style', async () => {
  const script = String.raw`stty raw -echo; at=0; names=(Plain Spicy Sweet)
    while printf '\033[?25l\033[H\033[JFlavour:'; do
      for i in 0 1 2; do [ $i = $at ] && mark='>' || mark=' '; printf '\r\n%s %s' "$mark" ${'${names[i]}'}; done
      read -rsN1 key; [ "$key" = $'\033' ] || break
      read -rsN2 key; at=$((at + 1))
    done; echo $at >got`;
  program = await watch({ argv: ['bash', '-c', script] });
  const question = await program.next();
  expect(question).toMatchObject({ kind: 'other', exact: false, takesText: false });
  expect(await send(question, ['Sweet'])).toBe('all');
  expect(await program.until(() => got()[0])).toBe('2');
});

it('withholds Enter from a menu whose selection does not move', async () => {
  const draw = String.raw`printf '\033[?25l? Pick one\r\n❯ Plain\r\n  Sweet'`;
  program = await watch({ argv: ['bash', '-c', `stty raw -echo; ${draw}; exec cat >keys`] });
  expect(await send(await program.next(), ['Sweet'])).toBe('screen_changed');
  expect(readFileSync(join(program.cwd, 'keys'), 'utf8')).toBe('\x1b[B');
});

it('gets from each box of the real whiptail just the value that was chosen', async () => {
  const tags = Array.from({ length: 9 }, (_, at) => `t${at} 'Item ${at}'`).join(' ');
  const fruit = ['a Apple', 'b Pear', 'c Fig'];
  const asked = { ...MENU, subject: 'Pick' };
  const cases = [
    { name: '--yesno Pick 8 30', asked: { ...asked, ...YES_NO }, answer: { choice: 'deny' }, gets: ' 1' },
    { name: '--yesno Pick 8 30 --defaultno', asked: YES_NO, answer: { choice: 'allow' }, gets: ' 0' },
    { name: '--msgbox Pick 8 30', asked, lists: ['Ok'], choose: ['Ok'], gets: ' 0' },
    { name: `--menu Pick 12 40 3 ${fruit.join(' ')}`, asked, lists: fruit, choose: [3], gets: 'c 0' },
    { name: `--default-item t7 --menu Pick 12 40 3 ${tags}`, asked, choose: ['t1 Item 1'], gets: 't1 0' },
    {
      name: '--checklist Pick 12 40 3 a Apple ON b Pear OFF c Fig OFF',
      asked,
      lists: fruit,
      ticked: ['a Apple'],
      choose: [2, 3],
      gets: '"b" "c" 0',
    },
    { name: '--radiolist Pick 12 40 3 a Apple ON b Pear OFF c Fig OFF', asked, lists: fruit, choose: [2], gets: 'b 0' },
    { name: '--inputbox Pick 8 30 vanilla', asked: TEXT, answer: { text: 'mint' }, gets: 'mint 0' },
    { name: '--inputbox Again 8 30 vanilla', asked: TEXT, answer: { text: '' }, gets: 'vanilla 0' },
    { name: '--passwordbox Password 8 30', ...CASES.password, gets: 'open sesame 0' },
  ];
  const script = cases.map(({ name }) => `whiptail ${name} 2>>got; echo " $?" >>got`).join('\n');
  program = await watch({ argv: ['bash', '-c', script] });
  await play(cases, String);
});
