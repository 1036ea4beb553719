import xterm from '@xterm/headless';
import pty from 'node-pty';
import { commandLine } from '#domain/launch';
import { BELAY, until } from './belay.js';

/**
 * `belay` in a terminal of its own, which answers queries as a real one does. With `inShell` it is a job of an
 * interactive bash. `answers` maps further queries to their replies.
 */
export function inTerminal(
  installation,
  args,
  { cols = 100, rows = 30, cwd = installation.cwd, env = installation.env, inShell = false, answers = {} } = {},
) {
  const argv = [process.execPath, BELAY, ...args];
  const [program, ...rest] = inShell ? ['bash', '--norc', '-i'] : argv;
  const child = pty.spawn(program, rest, {
    cols,
    rows,
    cwd,
    env: { ...env, BELAY_DATA: installation.data, ...(inShell && { PS1: 'shell> ', JOB: commandLine(argv) }) },
  });
  if (inShell) child.write('eval "$JOB"\r');
  const screen = new xterm.Terminal({ cols, rows, allowProposedApi: true });
  const terminal = {
    pid: child.pid,
    bells: 0,
    /** All that the terminal was sent. */
    bytes: '',
    screen,
    exited: new Promise((resolve) => child.onExit(({ exitCode }) => resolve(exitCode))),
    type: (keys) => child.write(keys),
    resize: (toCols, toRows) => child.resize(toCols, toRows),
    text() {
      const buffer = screen.buffer.active;
      return Array.from({ length: buffer.length }, (_, row) => buffer.getLine(row).translateToString(true)).join('\n');
    },
    shows: (text) => until(`the terminal to show ${text}`, () => terminal.text().includes(text)),
  };
  child.onData((data) => {
    terminal.bytes += data;
    for (const [query, reply] of Object.entries(answers)) if (data.includes(query)) child.write(reply);
    screen.write(data);
  });
  screen.onData((reply) => child.write(reply));
  screen.onBell(() => terminal.bells++);
  return terminal;
}
