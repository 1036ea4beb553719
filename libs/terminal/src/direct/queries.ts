import type { Cancel, Clock } from '#domain/clock';

/** A program may give up after two seconds, as those built on crossterm do. */
const REPLY_WITHIN_MS = 1500;
const OPEN_MAX = 1024;

interface Topic {
  readonly query: RegExp;
  readonly reply: RegExp;
  /** Every terminal answers it, so programs wait for the reply for ever. */
  readonly isUniversal?: true;
  /** Matches once for each reply that a query asks for. */
  readonly each?: RegExp;
}

/** All that a program can learn from a terminal. Each pattern starts after the escape. */
const TOPICS: readonly Topic[] = [
  { query: /^\[\??6n$/, reply: /^\[.*R$/, isUniversal: true },
  { query: /^\[5n$/, reply: /^\[[03]n$/, isUniversal: true },
  { query: /^\[0?c$/, reply: /^\[\?.*c$/, isUniversal: true },
  { query: /^\[>0?c$/, reply: /^\[>.*c$/ },
  { query: /^\[.*\$p$/, reply: /^\[.*\$y$/ },
  { query: /^\[\?u$/, reply: /^\[\?\d*u$/ },
  { query: /^\[\?\d+n$/, reply: /^\[\?.*n$/ },
  { query: /^\[\?\d+m$/, reply: /^\[>.*m$/ },
  { query: /^\[\?[\d;]+S$/, reply: /^\[\?.*S$/ },
  { query: /^\[1[1-9][\d;]*t$/, reply: /^\[\d(?:;.*)?t$/ },
  { query: /^(?:\[>0?q$|\[=0?c$|P[$+]q)/, reply: /^P/, each: /^|;/g },
  { query: /^\](?!8;).*[;=]\?/s, reply: /^\]\d/, each: /\?/g },
  { query: /^_G/, reply: /^_G/ },
];

/** `awaited` is a terminal that has launched the program, and has yet to read its output. */
export type Answerer = 'emulator' | 'awaited' | 'terminal';

interface OpenQuery {
  readonly topic: Topic;
  /** What the emulator would have answered. */
  standIn?: string | undefined;
  /** `overdue` may still get the terminal's reply. `answered` got the emulator's, so the terminal's is dropped. */
  state: 'due' | 'overdue' | 'answered';
  readonly askedAt: number;
}

/** Gives each query of a program one reply: from a person's terminal if one is there, and else from the emulator. */
export class Queries {
  private open: OpenQuery[] = [];
  private cancelCheck: Cancel | undefined;

  constructor(
    private readonly clock: Clock,
    private readonly answerer: () => Answerer,
    private readonly write: (reply: string) => void,
  ) {}

  /** A program that reads now may be waiting for a reply, and not for a person. */
  get isReplyDue(): boolean {
    return this.open.some(({ state, standIn }) => state === 'due' && standIn !== undefined);
  }

  /** Takes each sequence that the program prints, before the emulator does. */
  printed(sequence: string): void {
    if (this.answerer() === 'emulator') return;
    const topic = TOPICS.find(({ query }) => query.test(sequence.slice(1)));
    if (!topic) return;
    const count = topic.each ? (sequence.match(topic.each)?.length ?? 1) : 1;
    for (let added = 0; added < count; added++) this.open.push({ topic, state: 'due', askedAt: this.clock.now() });
    this.giveUp(this.open.splice(0, this.open.length - OPEN_MAX));
    this.cancelCheck ??= this.clock.after(REPLY_WITHIN_MS, () => this.check());
  }

  fromEmulator(reply: string): void {
    const topic = topicOf(reply);
    const query = this.open.find((each) => each.topic === topic && each.state === 'due' && !each.standIn);
    if (query) query.standIn = reply;
    else this.write(reply);
  }

  /** A report needs no hand, so one that the program has not asked for is dropped. */
  fromTerminal(report: string): void {
    const topic = topicOf(report);
    // A terminal replies in order, so it has passed over the earlier queries.
    const query = this.open.splice(0, this.open.findIndex((each) => each.topic === topic) + 1).at(-1);
    if (query && query.state !== 'answered') this.write(report);
  }

  /** The terminal will not see the open queries, or has gone, so the emulator answers them. */
  terminalLeft(): void {
    this.cancelCheck?.();
    this.cancelCheck = undefined;
    for (const { state, standIn } of this.open.splice(0)) if (state === 'due' && standIn) this.write(standIn);
  }

  private check(): void {
    this.cancelCheck = undefined;
    const answerer = this.answerer();
    if (answerer === 'emulator') return this.terminalLeft();
    const now = this.clock.now();
    if (answerer === 'terminal') this.giveUp(this.open.filter(({ askedAt }) => askedAt + REPLY_WITHIN_MS <= now));
    const next = this.open.find(({ state }) => state === 'due');
    if (!next) return;
    const waitMs = answerer === 'awaited' ? REPLY_WITHIN_MS : next.askedAt + REPLY_WITHIN_MS - now;
    this.cancelCheck = this.clock.after(waitMs, () => this.check());
  }

  /** Silence on any other topic is the terminal's own way to say that it does not know it. */
  private giveUp(queries: readonly OpenQuery[]): void {
    for (const query of queries.filter(({ state }) => state === 'due')) {
      const standIn = query.topic.isUniversal && query.standIn;
      query.state = standIn ? 'answered' : 'overdue';
      if (standIn) this.write(standIn);
    }
  }
}

function topicOf(reply: string): Topic | undefined {
  return TOPICS.find((topic) => topic.reply.test(reply.slice(1)));
}
