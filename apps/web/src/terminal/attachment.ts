import type { ExitMessage, HandMessage, ServerMessage } from '#contracts/api/socket';
import type { RefusalCode } from '#domain/refusals';
import { refusalMessage } from '../server/refusal-messages.js';
import { openSocket, type Socket } from '../server/socket.js';
import type { AgentAddress } from '../ui/routes.js';
import { Store } from '../ui/store.js';
import { toast } from '../ui/toasts.js';
import { onTyping } from './keyboard.js';
import { Screen } from './screen.js';

const RETRY_MS = 1000;
/** A paste can be larger than a message may be. */
const PIECE = /.{1,32768}/gsu;
const FINAL_REFUSALS: readonly RefusalCode[] = ['agent_unknown', 'run_unknown', 'operators_only', 'request_invalid'];
const REFUSAL_TITLES = {
  keys: 'Keys were not sent',
  hand: 'Control of the terminal did not change',
  resize: 'The terminal was not resized',
};

export interface AttachmentState {
  /** This socket's id, as an agent's `hand` and `handRequest` give it. Set only while attached. */
  readonly connection?: string;
  readonly exit?: ExitMessage;
  readonly refusal?: string;
}

/** One agent's live terminal in the page. Keys that are typed while it is not attached are dropped, not queued. */
export class Attachment {
  readonly state = new Store<AttachmentState>({});
  screen: Screen | undefined;
  private socket: Socket | undefined;
  private retry: number | undefined;
  private offset: number | null = null;
  private holdsHand = false;
  private mayType = false;
  /** The last thing that this page asked to do with the hand. */
  lastHandAction: HandMessage['action'] | undefined;

  constructor(
    readonly agent: AgentAddress,
    private readonly isTile: boolean,
  ) {}

  /** For a `ref`: draws in the element until the returned function is called. */
  readonly mount = (host: HTMLDivElement): (() => void) => {
    const screen = (this.screen = new Screen(host, this.isTile));
    this.offset = null;
    onTyping(screen.terminal, () => this.holdsHand, this.type);
    return () => screen.dispose();
  };

  readonly type = (keys: string): void => {
    if (!this.mayType || !this.state.get().connection) return;
    for (const piece of keys.match(PIECE) ?? []) this.socket?.send({ type: 'keys', keys: piece });
  };

  attach(): void {
    this.detach();
    this.socket = openSocket(
      { type: 'attach', ...this.agent, from: this.offset },
      (message) => this.onMessage(message),
      () => {
        const { exit, refusal } = this.state.get();
        this.state.set({ exit, refusal });
        if (!exit && !refusal) this.attachLater();
      },
    );
  }

  detach(): void {
    clearTimeout(this.retry);
    this.socket?.close();
    this.state.set({});
  }

  permit({ typing, holdsHand }: { typing: boolean; holdsHand: boolean }): void {
    this.holdsHand = holdsHand;
    this.mayType = typing;
    if (this.screen) this.screen.terminal.options.disableStdin = !typing;
  }

  hand(action: HandMessage['action'], to?: string): void {
    this.lastHandAction = action;
    this.socket?.send({ type: 'hand', action, to });
    if (action === 'take') this.focus();
  }

  focus(): void {
    this.screen?.terminal.focus();
  }

  /** Asks the server to resize the agent's terminal while the hand is held. The screen here follows once that has happened. */
  fitToWindow(): void {
    if (!this.holdsHand || !this.screen) return;
    const { cols, rows } = this.screen.terminal;
    this.socket?.send({ type: 'resize', size: this.screen.comfortableSize(), afterwards: { cols, rows } });
    this.focus();
  }

  private attachLater(): void {
    clearTimeout(this.retry);
    this.retry = window.setTimeout(() => this.attach(), RETRY_MS);
  }

  private onMessage(message: ServerMessage): void {
    if (message.type === 'attached') this.state.set({ connection: message.connection });
    if (message.type === 'exit') this.state.set({ exit: message });
    if (message.type === 'output') {
      this.offset = message.offset;
      if (message.redrawn) void this.screen?.clear();
      void this.screen?.draw(message.size);
      void this.screen?.draw(Uint8Array.from(atob(message.base64), (byte) => byte.charCodeAt(0)));
    }
    if (message.type !== 'refused' || message.of === 'watch' || message.of === 'stdin') return;
    if (message.of !== 'attach')
      toast({ tone: 'warn', title: REFUSAL_TITLES[message.of], text: refusalMessage(message) });
    else if (FINAL_REFUSALS.includes(message.code)) this.state.set({ refusal: refusalMessage(message) });
  }
}
