import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Screen } from '#terminal';
import { watch, type Watched } from '../../../../test/support/watched.js';

let program: Watched;
const bash = async (script: string, spec = {}) => (program = await watch({ argv: ['bash', '-c', script], ...spec }));
const file = (name: string) => readFileSync(join(program.cwd, name), 'utf8');
const exit = () => program.until(() => program.seen.exit);

afterEach(() => program.end());

describe('an ordinary program', () => {
  it('has each of its questions seen once and answered', async () => {
    await bash('touch a b; rm -i a b');
    expect(await program.next()).toMatchObject({
      kind: 'confirm',
      subject: "rm: remove regular empty file 'a'?",
      exact: true,
      choices: ['allow', 'deny'],
    });
    await program.answer({ choice: 'allow' });
    expect((await program.next()).subject).toBe("rm: remove regular empty file 'b'?");
    await program.answer({ choice: 'deny' });
    await exit();
    expect(['a', 'b'].filter((name) => existsSync(join(program.cwd, name)))).toEqual(['b']);
    expect(program.seen.prompts).toHaveLength(2);
    expect(program.seen.open).toBeUndefined();
  });

  it('asks anew when it repeats the same words', async () => {
    await bash('for i in 1 2 3; do read -p "Again? [y/N] " a; echo -n $a >>got; [ $i = 2 ] && clear; done');
    for (const choice of ['allow', 'deny', 'allow'] as const) {
      await program.next();
      await program.answer({ choice });
    }
    await exit();
    expect(file('got')).toBe('yny');
  });

  it('gets no Enter after a key that it acted on alone', async () => {
    await bash('read -n1 -p "First? [y/N] " a; read -p "Second? [y/N] " b; echo -n "$a,$b" >got');
    await program.next();
    await program.answer({ choice: 'allow' });
    expect((await program.next()).subject).toBe('Second? [y/N]');
    await program.answer({ choice: 'deny' });
    await exit();
    expect(file('got')).toBe('y,n');
  });

  it('gets its Enter when it edits the line by itself', async () => {
    await bash('read -e -p "Sure? [y/N] " a; echo -n $a >got');
    await program.next();
    await program.answer({ choice: 'allow' });
    await exit();
    expect(file('got')).toBe('y');
  });

  it('asks for a credential when it reads without echo', async () => {
    await bash('read -s -p "Word: " a; read -s -p "Again: " b; echo -n "$a,$b" >got');
    for (const summary of ['Word:', 'Again:']) {
      expect(await program.next()).toMatchObject({ kind: 'credential', summary, subject: null, choices: [] });
      await program.answer({ text: 'open sesame' });
    }
    await exit();
    expect(file('got')).toBe('open sesame,open sesame');
  });

  it('asks nothing while it only prints a question, and asks once it reads', async () => {
    await bash('printf "Continue? [y/N] "; until [ -e go ]; do sleep 0.05; done; read a');
    await program.shows('Continue?');
    await program.agent.refresh();
    expect(program.seen.prompts).toEqual([]);
    writeFileSync(join(program.cwd, 'go'), '');
    expect((await program.next()).subject).toBe('Continue? [y/N]');
  });

  it('withdraws a question that it stops reading, though it prints nothing more', async () => {
    await bash('read -t 1 -p "Update? [Y/n] "; sleep 600');
    await program.next();
    await program.until(() => !program.seen.open);
    expect(program.agent.stepsForAnswer({ choice: 'allow' })).toBeUndefined();
  });

  it('is idle at a shell, where a line that reads like a question is none', async () => {
    await bash("PS1='$ ' exec bash --norc -i");
    await program.until(() => program.seen.activity === 'idle');
    await program.send('echo done >got; : Continue? [y/N]');
    await program.until(() => existsSync(join(program.cwd, 'got')));
    await program.agent.refresh();
    expect(program.seen.prompts).toEqual([]);
  });

  it('gets a line as one paste, where it asked for that, and then a separate Enter', async () => {
    await bash(String.raw`stty raw -echo; printf '\033[?2004hyou> '; head -c 25 >got`);
    await program.shows('you>');
    const strokes = program.agent.stepsForLine('hello');
    expect(strokes?.[1]?.afterMs).toBeGreaterThanOrEqual(150);
    await program.send('one\x1b[201~\ntwo');
    await exit();
    expect(file('got')).toBe('\x1b[200~one[201~\ntwo\x1b[201~\r');
  });

  it('gets its Enter apart from the paste even when it is slow to read', async () => {
    const read = 'dd bs=100 count=1 status=none';
    await bash(
      String.raw`stty raw -echo; printf '\033[?2004hyou> '; sleep 0.6; ${read} >first; printf hi; ${read} >second`,
    );
    await program.shows('you>');
    await program.send('hi');
    await program.shows('you> hi');
    expect(file('first')).toBe('\x1b[200~hi\x1b[201~');
    await exit();
    expect(file('second')).toBe('\r');
  });
});

describe('the terminal', () => {
  it('answers each query once, and keeps it from viewers', async () => {
    const queries = String.raw`a\033[6n\033[5n\033[c\033[?2004$p\033]11;?\007b`;
    await bash(`stty raw -echo; printf '${queries}'; IFS= read -r -d ! replies; printf %s "$replies" >got`);
    await program.shows('ab');
    await program.agent.type('!', 1000);
    await exit();
    expect(file('got')).toBe('\x1b[1;2R\x1b[0n\x1b[?1;2c\x1b[?2004;2$y\x1b]11;rgb:0000/0000/0000\x1b\\');
    expect(Buffer.concat(program.seen.output).toString()).toBe('ab');
  });

  it('draws for a late viewer just what an early one has seen', async () => {
    await bash(String.raw`seq 100; printf 'caf\303'; read -s; printf '\251\033[3'; read -s; printf '1m!'`);
    const late = new Screen({ cols: 100, rows: 30 });
    await program.shows('caf');
    late.write(Buffer.from(program.agent.screenDrawing()));
    const missed = program.seen.output.length;
    await program.agent.type('\r\r', 1000);
    await exit();
    late.write(Buffer.concat(program.seen.output.slice(missed)));
    expect(late.text()).toBe(program.agent.screenText());
    expect(late.text()).toMatch(/café\s*!$/);
  });

  it('passes on all of a flood, also when it was held', async () => {
    await bash('seq 200000');
    program.agent.holdOutput(true);
    await program.agent.refresh();
    program.agent.holdOutput(false);
    await exit();
    const lines = Buffer.concat(program.seen.output).toString().trimEnd().split('\r\n');
    expect(lines.every((line, index) => line === String(index + 1))).toBe(true);
    expect(lines).toHaveLength(200000);
  });
});
