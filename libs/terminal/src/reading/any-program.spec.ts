import {
  BUSY,
  CLEAR,
  LISTENS,
  READS_A_LINE,
  READS_KEYS,
  stage,
  UNKNOWN,
} from '../../../../test/support/staged-screen.js';
import { anyProgram } from './any-program.js';

const MENU = 'May I run:\n  ls\n> 1. Yes\n  2. Yes, always\n  3. No\n';
const HINT = 'Pick a number, or Esc to go back\n';

function shown(text, options = {}) {
  const program = stage('generic', options);
  program.print(text);
  return program;
}

describe('a question at the cursor', () => {
  it.each([
    ['Proceed? [y/N] ', 'y\r', 'n\r'],
    ['Deploy to staging? (y/n) ', 'y\r', 'n\r'],
    ['Fortfahren? [J/n] ', 'j\r', 'n\r'],
    ['Stage this hunk [y,n,q,a,d,e,?]? ', 'y\r', 'n\r'],
    ['gzip: a.gz already exists; do you wish to overwrite (y or n)? ', 'y\r', 'n\r'],
    ['Continue (yes/no)? ', 'yes\r', 'no\r'],
    ['Proceed ([y]/n)? ', 'y\r', 'n\r'],
    ['Shut down this server (y/[n])? ', 'y\r', 'n\r'],
    ['Ok to proceed? (y) ', 'y\r', 'n\r'],
    ['Is this ok [y/N]: ', 'y\r', 'n\r'],
    ["rm: remove regular file 'a'? ", 'y\r', 'n\r'],
  ])('%j has keys for both answers', (line, allow, deny) => {
    const program = shown(line);
    expect(program.open()).toMatchObject({ kind: 'confirm', subject: line.trim(), exact: true });
    expect([program.keysFor('allow'), program.keysFor('deny')]).toEqual([[allow], [deny]]);
  });

  it.each(['What is your name? ', 'Skip this patch? [y] ', 'bot: shall I? ', 'File to patch: ', 'What now> '])(
    '%j takes text, and no key is guessed',
    (line) => expect(shown(line).open()).toMatchObject({ choices: [], takesText: true }),
  );

  it('is raised with no wait when the kernel proves the read', () => {
    const program = stage('generic');
    program.print('Proceed? [y/N] ', 0);
    expect(program.subjects()).toEqual(['Proceed? [y/N]']);
  });

  it('is whole across a wrap', () => {
    const line = `Remove ${'a very long name '.repeat(9)}for good? [y/N]`;
    expect(shown(`${line} `, { cols: 30 }).open()).toMatchObject({ subject: line, exact: true });
  });

  it('is not exact when the program broke the line by itself', () => {
    expect(shown(`Delete ${'x'.repeat(23)}\nand so proceed? [y/N] `, { cols: 30 }).open()).toMatchObject({
      exact: false,
    });
  });

  it.each([
    ['spaced by cursor moves', 'Really\x1b[1Cproceed?\x1b[1C[y/N]\x1b[1C'],
    ['painted out of order', '\x1b[1;17H[y/N]\x1b[1;1HReally proceed?\x1b[1;23H'],
    ['two lines above the cursor', 'Really proceed? [y/N]\n\n'],
    ['above a pinned footer', 'Really proceed? [y/N] \x1b7\x1b[24;1H? for shortcuts\x1b8'],
  ])('is read when %s', (_, output) => {
    expect(shown(output).subjects()).toEqual(['Really proceed? [y/N]']);
  });

  it('is seen when an erasure alone uncovers it', () => {
    const program = shown('Proceed? [y/N] loading\x1b[16G');
    expect(program.subjects()).toEqual([]);
    program.print('\x1b[K');
    expect(program.subjects()).toEqual(['Proceed? [y/N]']);
  });

  it('offers no keys while text that was typed ahead would go in front of them', () => {
    const program = shown('Working\n', { state: BUSY });
    program.type('y');
    program.kernel.state = READS_A_LINE;
    program.print('y\nDelete all? [y/N] ');
    expect(program.open()).toMatchObject({ subject: 'Delete all? [y/N]', choices: [] });
  });

  it('is a credential when it is read without echo, whatever it says', () => {
    const program = shown('Proceed? [y/N] ', { state: { ...READS_A_LINE, echo: false } });
    expect(program.open()).toMatchObject({ kind: 'credential', risk: 'high', subject: null, choices: [] });
  });
});

describe('no prompt', () => {
  it.each([
    ['a question that nothing reads', 'Continue? [y/N] ', BUSY],
    ['a question that later output has passed', 'Continue? [y/N] y (assumed)\nLD app\n', READS_A_LINE],
    [
      'a menu that later output has passed',
      `What next?\n1. Add tests\n2. Update docs\n${MENU}${HINT}Done.\nyou> \n`,
      READS_KEYS,
    ],
    ['a shell', 'Continue? [y/N]\nuser@host:~$ ', READS_A_LINE],
    ['a REPL', '>>> ', LISTENS],
    ['a debugger', '(Pdb) ', READS_A_LINE],
    ['a chat whose last words are a question', 'Anything else?\n> ', READS_A_LINE],
    ['a pager', `${MENU}:`, READS_KEYS],
    ['a question in a fence', '```\nContinue? [y/N] ', UNKNOWN],
    ['a quoted question', '> Continue? [y/N] ', UNKNOWN],
    ['a question in backticks', '`Continue? [y/N]`', UNKNOWN],
    ['a question in a log', 'log: Continue? [y/N] ', UNKNOWN],
  ])('is raised for %s', (_, output, state) => {
    expect(shown(output, { state }).seen.asked).toEqual([]);
  });

  it('is raised, nor idleness, for a pause in the output', () => {
    const program = stage('generic', { state: BUSY });
    for (const step of [1, 2, 3]) program.print(`compiling ${step}\n`, 60_000);
    expect(program.seen).toMatchObject({ asked: [], activity: 'unknown' });
  });

  it('is raised for a question that is printed back to the person who typed it', () => {
    const program = stage('generic');
    program.type('is it on? [y/N]\r');
    program.print('is it on? [y/N]\nis it on? [y/N]\n');
    expect(program.seen.asked).toEqual([]);
  });
});

describe('where the kernel cannot tell', () => {
  it('a question must stand for a while, and is never exact', () => {
    const program = stage('generic', { state: UNKNOWN });
    program.print('Overwrite? [y/N] ', 300);
    program.print('y (assumed)\nContinue? [y/N] ');
    expect(program.seen.asked).toMatchObject([{ subject: 'Continue? [y/N]', exact: false }]);
  });

  it('a fence that is never closed hides no later question', () => {
    expect(shown('```\ncode\n\nContinue? [y/N] ', { state: UNKNOWN }).subjects()).toEqual(['Continue? [y/N]']);
  });
});

describe('one occurrence of a question', () => {
  const ASK = 'Proceed? [y/N] ';

  it.each([
    ['its echo', 'y'],
    ['its echo and a newline', 'y\n'],
    ['a pager that comes and goes', 'y\n\x1b[?1049hpage\n:\x1b[?1049l'],
    ['a scroll of the rows around it', 'y\n\x1b[2;24r\x1b[S\x1b[r\x1b[5;1H'],
  ])('is not repeated by %s', (_, afterwards) => {
    const program = shown(`\n\nheading\n\n${ASK}`);
    program.type('y\r');
    program.print(afterwards);
    program.detector.resize({ cols: 60, rows: 10 });
    program.wait();
    expect(program.seen.asked).toHaveLength(1);
  });

  it('is not repeated by a pager that comes and goes over an answer with no echo', () => {
    const program = shown(ASK, { state: READS_KEYS });
    program.type('y');
    program.print('\x1b[?1049h\x1b[Hpage\n:');
    program.kernel.state = BUSY;
    program.print('\x1b[?1049l');
    expect(program.seen.asked).toHaveLength(1);
  });

  it('is not repeated by a countdown, a spinner or a resize', () => {
    const program = shown('⠋ Reboot in 10s? [y/N] ', { state: LISTENS });
    program.print('\r\x1b[K⠙ Reboot in 9s? [y/N] ');
    program.detector.resize({ cols: 12, rows: 24 });
    program.wait();
    expect(program.seen.asked).toHaveLength(1);
    expect(program.open()).toBeDefined();
  });

  it("is not typed at by a terminal's own report", () => {
    const program = shown(ASK);
    program.type('\x1b[I\x1b[1;1R');
    program.print(`\r${ASK}`);
    expect(program.seen.asked).toHaveLength(1);
  });

  it.each([
    ['on the next row', `y\n${ASK}`],
    ['after a clear', `y\n${CLEAR}${ASK}`],
    ['on the same row', `y\n\x1b[A\r\x1b[K${ASK}`],
  ])('is followed by a new one when the same words come again %s', (_, afterwards) => {
    const program = shown(ASK);
    program.type('y\r');
    program.print(afterwards);
    expect(program.subjects()).toEqual([ASK.trim(), ASK.trim()]);
  });

  it('stays open while the program is busy with a key, and closes if it never reads again', () => {
    const program = shown(ASK, { state: LISTENS });
    program.type('n');
    program.kernel.state = { ...LISTENS, reading: 'no' };
    program.print('n', 400);
    program.kernel.state = LISTENS;
    program.wait();
    expect(program.open()).toBeDefined();
    program.kernel.state = BUSY;
    program.wait(10_000);
    expect([program.open(), program.seen.asked.length]).toEqual([undefined, 1]);
  });

  it('stays open when the echo of a key arrives in the middle of a reading', () => {
    const program = shown(ASK, { state: LISTENS });
    program.type('n');
    const drained = ['n'];
    Object.defineProperty(program.kernel, 'state', {
      get: () => (drained.splice(0).forEach((echo) => program.print(echo, 0)), LISTENS),
    });
    program.wait();
    expect([drained, program.open()?.subject]).toEqual([[], ASK.trim()]);
  });

  it('is told from another that ends in the same words', () => {
    const program = shown('Delete a? [y/N] ');
    program.print('\r\x1b[KDelete b? [y/N] ');
    expect(program.subjects()).toEqual(['Delete a? [y/N]', 'Delete b? [y/N]']);
  });

  it('is withdrawn when a shell takes its place, so that a late answer has no keys', () => {
    const program = shown(ASK);
    program.print('\r\x1b[K$ ');
    expect([program.open(), program.keysFor('allow'), program.seen.activity]).toEqual([undefined, undefined, 'idle']);
  });
});

describe('a dialog that no adapter knows', () => {
  it.each([
    ['has no footer', 'Plugin foo would like the camera\n> Let it\n  Refuse\n'],
    ['has a footer that wraps', `${MENU}Pick a number, or Esc\nto go back\n`],
    ['has a status line under it', `${MENU}${HINT}  +1 queued\n`],
    ['is a settings picker', 'Choose a model\n> 1. small\n  2. large\nEnter saves your choice\n'],
    ['has an ASCII frame', '+-----------+\n| Go ahead? |\n| > Yes     |\n|   No      |\n+-----------+\n'],
  ])('goes to a person with no buttons when it %s', (_, output) => {
    const program = shown(output, { state: READS_KEYS });
    program.detector.resize({ cols: 40, rows: 20 });
    program.wait();
    expect(program.seen.asked).toMatchObject([{ kind: 'other', exact: false, choices: [], takesText: false }]);
    expect(program.seen.activity).toBe('unknown');
  });
});

describe('a pattern from the config', () => {
  const launch = { pattern: '^Launch \\w+', description: 'launch', allow: 'go', deny: 'hold', risk: 'low' } as const;

  it('teaches a prompt, its keys and its risk', () => {
    const program = shown('Launch rocket >> ', { patterns: [launch] });
    expect(program.open()).toMatchObject({ kind: 'confirm', subject: 'Launch rocket >>', exact: true, risk: 'low' });
    expect([program.keysFor('allow'), program.keysFor('deny')]).toEqual([['go\r'], ['hold\r']]);
  });

  it('makes a question with keys a confirmation', () => {
    expect(shown('Launch rocket: ', { patterns: [launch] }).open()).toMatchObject({
      kind: 'confirm',
      choices: ['allow', 'deny'],
    });
  });

  it('keeps the keys that are known when it gives none', () => {
    const program = shown('Go? [y/N] ', { patterns: [{ pattern: '(?i)\\[y/n\\]', description: 'yes or no' }] });
    expect(program.keysFor('deny')).toEqual(['n\r']);
  });

  it('can mark a prompt as a credential, which then has no keys', () => {
    const program = shown('Launch code: ', { patterns: [{ ...launch, sensitive: true }] });
    expect(program.open()).toMatchObject({ kind: 'credential', subject: null, choices: [] });
  });

  it('gives keys to a menu, which is never exact', () => {
    const patterns = [{ pattern: 'May I run', description: 'menu', allow: '1', deny: '3' }];
    const program = shown(MENU + HINT, { patterns, state: READS_KEYS });
    expect([program.open()?.exact, program.keysFor('deny')]).toEqual([false, ['3']]);
  });

  it('raises nothing while nothing reads', () => {
    expect(shown('Launch rocket: ', { patterns: [launch], state: BUSY }).seen.asked).toEqual([]);
  });
});

describe('keys that are typed on an empty row', () => {
  const echo = (program, keys) => {
    program.type(keys);
    program.print(keys.replace('\r', '\n'));
  };

  it.each(['', 'ready\n'])('raise no prompt by their echo, below %j', (before) => {
    const program = shown(before);
    for (const keys of ['hel', 'lo', '\r', 'how are you?', '\r', 'Sure? [y/N] ']) echo(program, keys);
    expect(program.subjects()).toEqual([]);
  });

  it('leave open the question above them', () => {
    const program = shown('What is your name?\n');
    echo(program, 'An');
    expect([program.subjects(), program.open()?.subject]).toEqual([['What is your name?'], 'What is your name?']);
  });

  it('hide no question that is printed there instead of an echo, or after it', () => {
    for (const echoed of ['', 'G']) {
      const program = shown('ready\n');
      program.type('G');
      program.print(echoed);
      program.print('Go on? [y/N] ');
      expect(program.subjects()).toEqual(['Go on? [y/N]']);
    }
  });
});

it.each([
  [false, BUSY],
  [true, READS_A_LINE],
  [true, LISTENS],
  [true, UNKNOWN],
  [true, { ...READS_KEYS, reading: 'no' }],
])('readiness for a line is %s when the terminal is %j', (ready, state) => {
  const view = shown('Working\n', { state }).detector.view();
  expect(anyProgram.keysForLine('y', view)[0].ready(view)).toBe(ready);
});

it('a prompt that output has passed is withdrawn, since the read may be another one by now', () => {
  const program = shown('Delete all? [y/N] ');
  program.print('\nNo answer, so nothing was deleted\n');
  expect([program.subjects(), program.open()]).toEqual([['Delete all? [y/N]'], undefined]);
});

describe('a password that is read outside line mode', () => {
  it.each(['[sudo] sam 密码： ', 'Пароль: ', '암호를 입력하세요: ', 'Senha para sam: '])(
    'is known by the word in %j',
    (line) => {
      expect(shown(line, { state: LISTENS }).open()).toMatchObject({ kind: 'credential', subject: null });
    },
  );

  it.each([
    ['Nenosiri la sam: ', READS_KEYS, 'credential'],
    ['Nenosiri la sam: ', LISTENS, 'question'],
    ['\x1b[?2004hName: ', READS_KEYS, 'question'],
    ['Pick one [a/b/c]: ', READS_KEYS, 'question'],
  ])('in any language is told from a line editor or a key: %j', (line, state, kind) => {
    expect(shown(line, { state }).open()?.kind).toBe(kind);
  });
});

describe('a pause for Enter', () => {
  it.each(['Press Enter to continue...', 'Done. Hit [RETURN] when ready\n', 'Press any key'])(
    '%j is allowed by Enter',
    (line) => {
      const program = shown(line, { state: READS_KEYS });
      expect([program.open()?.choices, program.keysFor('allow')]).toEqual([['allow'], ['\r']]);
    },
  );

  it.each(['Press Enter to cancel: ', 'Type a name, or press Enter to continue: '])('%j offers no allow', (line) => {
    expect(shown(line).open()).toMatchObject({ choices: [], takesText: true });
  });

  it('under a menu offers no allow, which would pick its default', () => {
    expect(shown(`${MENU}Press Enter to continue`, { state: READS_KEYS }).open()?.choices).toEqual([]);
  });
});

describe('a wait that shows no question', () => {
  const stuck = { besides: 'nothing', readers: '7', name: 'vi', isBlocked: true, isShell: false };
  const state = { ...READS_KEYS, wait: () => stuck };
  const EDITOR = '\x1b[?1049h~\n~\x1b[H';

  it('is raised once, however long it lasts', () => {
    const program = shown(EDITOR, { state });
    program.wait(600_000);
    expect(program.seen.asked).toMatchObject([{ kind: 'other', silent: true, choices: [], takesText: false }]);
  });

  it('is raised within seconds of a read that begins after a long silence', () => {
    const program = shown('Working\n', { state: BUSY });
    program.wait(30_000);
    program.kernel.state = state;
    program.wait(3_500);
    expect(program.open()?.silent).toBe(true);
  });

  it('is not raised at each pause of a person who types there, but is once they have left', () => {
    const program = shown(EDITOR, { state });
    program.wait();
    program.detector.pressed('i');
    program.type('i');
    program.print('a', 50_000);
    expect([program.seen.asked.length, program.open()]).toEqual([1, undefined]);
    program.wait(11_000);
    expect(program.seen.asked).toHaveLength(2);
  });

  it('is raised for a command that was entered at a shell', () => {
    const program = shown('$ ', { state: LISTENS });
    program.detector.pressed('ask | tail\r');
    program.type('ask | tail\r');
    program.kernel.state = { ...READS_A_LINE, wait: () => stuck };
    program.print('ask | tail\n', 4_000);
    expect(program.open()).toMatchObject({ silent: true, takesText: true });
  });

  it('is raised late for a pager', () => {
    const program = shown('one\ntwo\n:', { state });
    program.wait(10_000);
    expect(program.seen.asked).toEqual([]);
    program.wait(6_000);
    expect(program.open()?.silent).toBe(true);
  });
});

describe('a question is steady enough to answer', () => {
  it('after a moment if it is the first, and then at once', () => {
    const program = stage('generic');
    program.print('One? [y/N] ', 0);
    expect(program.detector.isSteady).toBe(false);
    program.wait(50);
    expect(program.detector.isSteady).toBe(true);
    program.type('y\r');
    program.print('y\nTwo? [y/N] ', 0);
    expect([program.open()?.subject, program.detector.isSteady]).toEqual(['Two? [y/N]', true]);
  });

  it('never while it keeps being swapped, though each reading finds the same one', () => {
    const program = stage('generic');
    for (let swaps = 0; swaps < 100; swaps++) {
      program.print('\r\x1b[KWipe? [y/N] ', 0);
      program.print('\r\x1b[KKeep? [y/N] ', 20);
      expect(program.detector.isSteady).toBe(false);
    }
    program.wait(600);
    expect(program.detector.isSteady).toBe(true);
  });

  it('nor just when the next of a series of slow swaps is due', () => {
    const program = stage('generic');
    for (const verb of ['Keep', 'Wipe', 'Keep']) program.print(`\r\x1b[K${verb}? [y/N] `, 520);
    expect(program.detector.isSteady).toBe(false);
    program.wait(600);
    expect(program.detector.isSteady).toBe(true);
  });

  it('nor when the swaps arrive in pairs', () => {
    const program = stage('generic');
    for (let swaps = 0; swaps < 100; swaps++) program.print('\r\x1b[KWipe? [y/N] \r\x1b[KKeep? [y/N] ', 20);
    expect(program.detector.isSteady).toBe(false);
  });

  it('in spite of a countdown', () => {
    const program = stage('generic');
    for (const seconds of [9, 8, 7]) program.print(`\r\x1b[KReboot in ${seconds}s? [y/N] `, 30);
    expect(program.detector.isSteady).toBe(true);
  });
});
