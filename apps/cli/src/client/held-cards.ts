import type { Writable } from 'node:stream';
import { mayAct } from '#domain/actor';
import { type Display, terminalDisplay } from '../queue/display.js';
import { keyReader } from '../queue/keys.js';
import type { WaitingPrompt } from '../queue/queue.js';
import { QueueController } from '../queue/queue-controller.js';
import { AgentScreen } from './agent-screen.js';
import type { Gateway } from './gateway.js';
import { ServerWatch } from './server-watch.js';

const REDRAW_MS = 1000;
/** A key that comes this soon after a card went away by itself was still meant for the card. */
const LATE_KEY_MS = 400;
/** Ctrl-\ */
const BRING_BACK = '\x1c';

/** A held prompt has no dialog in its agent's terminal, so its card is shown in front of the agent's screen. */
export class HeldCards {
  readonly screen: AgentScreen;
  private readonly watch: ServerWatch;
  private readonly display: ReturnType<typeof terminalDisplay>;
  private readonly keysIn = keyReader();
  private readonly clock = setInterval(() => this.queue?.draw(), REDRAW_MS);
  /** Undefined while the agent's screen shows. */
  private queue: QueueController | undefined;
  private putAside: ReadonlySet<string> = new Set();
  private wentAt = -Infinity;

  constructor(
    gateway: Gateway,
    private readonly agent: { readonly runId: string; readonly agentId: string },
    terminal: Writable,
  ) {
    this.display = terminalDisplay(terminal);
    this.screen = new AgentScreen(terminal, () => this.redraw());
    this.watch = new ServerWatch(gateway, () => this.update());
  }

  /** Whether these keys were for a card, and so must not reach the agent. */
  takeKeys(input: string): boolean {
    const { queue } = this;
    if (queue) {
      for (const key of this.keysIn(input)) if (this.queue === queue) queue.handleKey(key);
    } else if (input === BRING_BACK && this.waiting().length > 0) this.putAside = new Set();
    else return performance.now() < this.wentAt + LATE_KEY_MS;
    this.update();
    return true;
  }

  redraw(): void {
    this.display.forget();
    this.queue?.draw();
  }

  stop(): void {
    clearInterval(this.clock);
    this.watch.stop();
    this.close();
  }

  private waiting(): WaitingPrompt[] {
    const { latest, gateway } = this.watch;
    if (!latest || !mayAct(latest.me)) return [];
    return latest.overview.prompts
      .filter(({ held, runId, agentId }) => held && runId === this.agent.runId && agentId === this.agent.agentId)
      .map((prompt) => ({ prompt, gateway, me: latest.me }));
  }

  private update(): void {
    const waiting = this.waiting();
    // A reason that is being typed keeps the card up, or its rest would go to the agent.
    if (waiting.some(({ prompt }) => !this.putAside.has(prompt.id)) || this.queue?.isTyping) {
      this.putAside = new Set();
      this.screen.cover();
      this.queue ??= this.newQueue();
      this.queue.show({ waiting, problems: [], isComplete: this.watch.latest !== undefined, servers: 1 });
    } else if (this.queue) {
      this.wentAt = performance.now();
      this.close();
    }
  }

  private newQueue(): QueueController {
    // A controller may draw after its card has gone, as when the reply to an answer comes late.
    const draw: Display['draw'] = (rows) => {
      if (this.queue === queue) this.display.draw(rows);
    };
    const queue = new QueueController({ ...this.display, draw }, () => this.putAllAside(), true);
    return queue;
  }

  putAllAside(): void {
    this.putAside = new Set(this.waiting().map(({ prompt }) => prompt.id));
    this.close();
  }

  private close(): void {
    this.queue = undefined;
    this.display.forget();
    this.screen.uncover();
  }
}
