// Prints the megabytes that each of COUNT terminals takes with nothing but node-pty and xterm. usage: empty-terminals.js COUNT
import xterm from '@xterm/headless';
import pty from 'node-pty';

const count = Number(process.argv[2]);
const size = { cols: 120, rows: 40 };
const before = process.memoryUsage.rss();
const sessions = Array.from({ length: count }, () => {
  const terminal = new xterm.Terminal({ ...size, allowProposedApi: true });
  const child = pty.spawn('bash', ['-c', 'read -p "Go on? [y/N] "'], size);
  return new Promise((resolve) => child.onData((text) => terminal.write(text, () => resolve(child))));
});
const children = await Promise.all(sessions);
console.log((process.memoryUsage.rss() - before) / 2 ** 20 / count);
for (const child of children) child.kill('SIGKILL');
