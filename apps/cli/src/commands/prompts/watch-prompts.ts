import { followQueue } from '../../client/live-queue.js';
import { findServers } from '../../client/servers.js';
import type { Settings } from '../../client/settings.js';
import { printNotice } from '../../output/print.js';
import { changePrinter } from '../../queue/changes.js';
import { isInteractive, terminalDisplay } from '../../queue/display.js';
import { keyReader } from '../../queue/keys.js';
import { QueueController } from '../../queue/queue-controller.js';

/** The alternate screen, no cursor, no wrapping, and bracketed paste. */
const TAKE_TERMINAL = '\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[?2004h';
const RESTORE_TERMINAL = '\x1b[?2004l\x1b[?7h\x1b[?25h\x1b[?1049l';
const REDRAW_MS = 1000;

/** `belay prompts --watch`. */
export async function watchPrompts(settings: Settings): Promise<void> {
  const [server] = findServers(settings);
  // A wrong address or token fails here at once. Later it would look like an outage, and be waited out.
  if (settings.url !== undefined) await server?.get('/api/me');
  const takesKeys = !settings.json && isInteractive(process.stdout);
  if (!takesKeys && !server) printNotice(`No server is running for ${settings.data.path} yet. Waiting for one.`);
  let stop: (() => void) | undefined;
  await new Promise<void>((quit) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => quit());
    stop = takesKeys ? runInteractively(settings, quit) : followQueue(settings, changePrinter(settings.json));
  });
  stop?.();
}

function runInteractively(settings: Settings, quit: () => void): () => void {
  const { stdin, stdout } = process;
  const display = terminalDisplay(stdout);
  const controller = new QueueController(display, quit);
  const keysIn = keyReader();
  stdin.setRawMode(true).setEncoding('utf8').on('end', quit).on('error', quit);
  stdin.on('data', (input: string) => keysIn(input).forEach((key) => controller.handleKey(key)));
  stdout.on('resize', () => display.forget());
  stdout.on('resize', () => controller.draw()).write(TAKE_TERMINAL);
  process.once('exit', () => stdout.write(RESTORE_TERMINAL));
  const clock = setInterval(() => controller.draw(), REDRAW_MS);
  const stopFollowing = followQueue(settings, (queue) => controller.show(queue));
  return () => {
    clearInterval(clock);
    stopFollowing();
    stdin.pause();
  };
}
