import xterm from '@xterm/headless';
import pty from 'node-pty';
import { BELAY, until } from './belay.js';

/** `belay` in a terminal of its own, which answers queries as a real one does. */
export function inTerminal(
  installation,
  args,
  { cols = 100, rows = 30, cwd = installation.cwd, env = installation.env } = {},
) {
  const child = pty.spawn(process.execPath, [BELAY, ...args], {
    cols,
    rows,
    cwd,
    env: { ...env, BELAY_DATA: installation.data },
  });
  const screen = new xterm.Terminal({ cols, rows, allowProposedApi: true });
  const terminal = {
    pid: child.pid,
    bells: 0,
    exited: new Promise((resolve) => child.onExit(({ exitCode }) => resolve(exitCode))),
    type: (keys) => child.write(keys),
    resize: (toCols, toRows) => child.resize(toCols, toRows),
    text() {
      const buffer = screen.buffer.active;
      return Array.from({ length: buffer.length }, (_, row) => buffer.getLine(row).translateToString(true)).join('\n');
    },
    shows: (text) => until(`the terminal to show ${text}`, () => terminal.text().includes(text)),
  };
  child.onData((data) => screen.write(data));
  screen.onData((reply) => child.write(reply));
  screen.onBell(() => terminal.bells++);
  return terminal;
}
