import type { Choice, InterceptPattern, Question } from '#domain/question';
import { isTerminalReport } from '#domain/run/model/input';
import type { Adapter } from '../reading/adapter.js';
import { Detector } from '../detection/detector.js';
import { Screen } from '../screen/screen.js';
import type { TerminalState } from '../screen/terminal-state.js';
import type { Cast } from './cast.js';
import { VirtualClock } from './virtual-clock.js';

/** A recording holds nothing of the kernel's state. */
const UNRECORDED: TerminalState = { echo: true, canonical: true, reading: 'unknown' };
/** Long enough for a prompt at the very end to be detected. */
const AFTER_END_MS = 3_000;
const PAUSE_MS = 1_000;

export interface Detection {
  readonly atMs: number;
  /** Null when it was still open at the end. */
  goneAtMs: number | null;
  readonly question: Question;
  readonly rule: string;
  readonly keys: Partial<Record<Choice, string>>;
  readonly screen: string;
}

export interface Playback {
  readonly detections: readonly Detection[];
  /** Screens at which keys were typed after a pause with no prompt open. A missed prompt would be among them. */
  readonly typedAt: readonly { readonly atMs: number; readonly screen: string }[];
  readonly lastScreen: string;
}

export interface PlaybackOptions {
  readonly patterns?: readonly InterceptPattern[];
  /** The kernel's state at a time, where that was noted beside the recording. */
  readonly stateAt?: (ms: number) => TerminalState;
}

/** Plays a recording through the live detector in the recording's own time, without waiting. */
export function play(cast: Cast, adapter: Adapter, { patterns = [], stateAt }: PlaybackOptions = {}): Playback {
  const clock = new VirtualClock();
  const screen = new Screen(cast.size);
  const detections: Detection[] = [];
  const typedAt: { atMs: number; screen: string }[] = [];
  let keysAtMs = -Infinity;
  const keysFor = (choice: Choice) =>
    detector
      .keysFor({ choice })
      ?.map(({ keys }) => keys)
      .join('');
  const detector: Detector = new Detector(
    { adapter, screen, clock, patterns, probe: () => stateAt?.(clock.now()) ?? UNRECORDED },
    {
      opened({ question, rule }) {
        const keys = { allow: keysFor('allow'), deny: keysFor('deny') };
        detections.push({ atMs: clock.now(), goneAtMs: null, question, rule, keys, screen: screen.text() });
      },
      closed() {
        const last = detections.at(-1);
        if (last) last.goneAtMs = clock.now();
      },
      activity: () => undefined,
    },
  );
  for (const event of cast.events) {
    clock.advanceTo(event.atMs);
    if (event.type === 'keys' && !isTerminalReport(event.keys)) {
      if (!detector.open && event.atMs - keysAtMs > PAUSE_MS) typedAt.push({ atMs: event.atMs, screen: screen.text() });
      keysAtMs = event.atMs;
      detector.typed(event.keys, false);
    }
    if (event.type === 'resize') detector.resize(event.size);
    if (event.type === 'output') {
      screen.write(event.bytes);
      detector.output();
    }
  }
  clock.advanceTo(clock.now() + AFTER_END_MS);
  const lastScreen = screen.text();
  screen.dispose();
  return { detections, typedAt, lastScreen };
}
