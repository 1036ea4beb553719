import type { AdapterName } from '#agents/registry';
import type { Choice, InterceptPattern, Question } from '#domain/question';
import { Detector, question, Screen } from '#terminal';
import type { Activity, Adapter, ChannelCapabilities, TerminalState } from '#terminal';
import { VirtualClock } from '#terminal/recording/virtual-clock';
import { adapterNamed } from './adapters.js';

export const CLEAR = '\x1b[2J\x1b[H';
export const READS_A_LINE: TerminalState = { echo: true, canonical: true, reading: 'yes' };
export const READS_KEYS: TerminalState = { echo: false, canonical: false, reading: 'yes' };
export const LISTENS: TerminalState = { echo: false, canonical: false, reading: 'listening' };
export const BUSY: TerminalState = { echo: true, canonical: true, reading: 'no' };
export const UNKNOWN: TerminalState = { echo: true, canonical: true, reading: 'unknown' };

/** Longer than any wait of the detector's. */
const SETTLE_MS = 3_000;

interface Options {
  readonly cols?: number;
  readonly rows?: number;
  readonly state?: TerminalState;
  readonly patterns?: readonly InterceptPattern[];
  readonly channel?: ChannelCapabilities;
}

/** The real screen and detector on a virtual clock, with the test in the place of the program and the kernel. */
export function stage(
  adapter: AdapterName | Adapter,
  { cols = 80, rows = 24, state, patterns = [], channel }: Options = {},
) {
  const clock = new VirtualClock();
  const screen = new Screen({ cols, rows });
  const seen = { asked: [] as Question[], activity: 'unknown' as Activity, probes: 0 };
  const kernel = { state: state ?? READS_A_LINE };
  const probe = () => (seen.probes++, kernel.state);
  const detector = new Detector(
    { adapter: typeof adapter === 'string' ? adapterNamed(adapter) : adapter, screen, clock, patterns, channel, probe },
    {
      opened: (prompt) => seen.asked.push(prompt.question),
      closed: () => undefined,
      activity: (activity) => (seen.activity = activity),
    },
  );
  const wait = (ms = SETTLE_MS) => clock.advanceTo(clock.now() + ms);
  const write = (bytes: Uint8Array) => {
    screen.write(bytes);
    detector.output();
  };
  return {
    screen,
    detector,
    seen,
    kernel,
    wait,
    write,
    /** Prints as a terminal with newline translation would, and lets time pass. */
    print(text: string, thenMs = SETTLE_MS) {
      write(Buffer.from(text.replaceAll('\n', '\r\n')));
      wait(thenMs);
    },
    type: (keys: string) => detector.typed(keys, kernel.state.canonical),
    open: () => detector.open?.question,
    subjects: () => seen.asked.map(({ subject }) => subject),
    keysFor: (choice: Choice) => detector.keysFor({ choice })?.map(({ keys }) => keys),
    /** A request for this command, as a channel would pass it on. */
    request(command: string, { answerable = true, beforeDialog = false } = {}) {
      const outcomes: string[] = [];
      const reply = async (choice: Choice) => (outcomes.push(choice), 'all' as const);
      const request = {
        question: question('command', `Run ${command}`, { subject: command, exact: true, choices: ['allow', 'deny'] }),
        beforeDialog,
        reply: answerable ? reply : undefined,
        release: () => outcomes.push('released'),
        outcomes,
      };
      detector.requested(request);
      return request;
    },
  };
}

/** Claude Code's dialog for a command of one or more rows. */
export function claudeDialog(command: string, cols = 80): string {
  const rows = command.includes('\n') ? command.replace(/^/gm, ' │ ') : ` ${command}`;
  const dashes = '╌'.repeat(cols);
  const options = ' ❯ 1. Yes\n   2. Yes, and switch to auto mode\n   3. No';
  return `${'─'.repeat(cols)}\n Bash command\n Run shell command\n${dashes}\n${rows}\n${dashes}\n Do you want to proceed?\n${options}\n\n tab to amend · esc to cancel`;
}

export const CLAUDE_IDLE = `${'─'.repeat(80)}\n❯ \n${'─'.repeat(80)}\n  ? for shortcuts`;
