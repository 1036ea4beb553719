import type { ExitMessage, HandMessage, ServerMessage } from '#contracts/api/socket';
import type { RefusalCode } from '#domain/refusals';
import type { AgentAddress } from '../ui/routes.js';
import { failureWords } from '../server/refusal-messages.js';
import { openSocket, type Socket } from '../server/socket.js';
import { toast } from '../ui/toasts.js';
import { Store } from '../ui/store.js';
import { onTyping } from './keyboard.js';
import { Screen } from './screen.js';

const RETRY_MS = 1000;
const FINAL: readonly RefusalCode[] = ['agent_unknown', 'run_unknown', 'operators_only', 'request_invalid'];
const REFUSED = { keys: 'Keys were not sent', hand: 'The hand did not move', resize: 'The size did not change' };

export interface AttachmentState {
  /** How views name this socket, while it is attached. */
  readonly connection?: string;
  readonly exit?: ExitMessage;
  readonly refusal?: string;
}

/** One agent's live terminal in the page. Keys that are typed while it is not attached are dropped, never kept. */
export class Attachment {
  readonly state = new Store<AttachmentState>({});
  screen: Screen | undefined;
  private socket: Socket | undefined;
  private retry: number | undefined;
  private offset: number | null = null;
  private holdsHand = false;

  constructor(private readonly agent: AgentAddress) {}

  /** For a `ref`: draws in the element until the returned function is called. */
  readonly mount = (host: HTMLElement | null): (() => void) | undefined => {
    if (!host) return undefined;
    const screen = (this.screen = new Screen(host));
    this.offset = null;
    onTyping(screen.terminal, () => this.holdsHand, this.type);
    return () => screen.dispose();
  };

  readonly type = (keys: string): void => {
    if (this.state.get().connection) this.socket?.send({ type: 'keys', keys });
  };

  attach(): void {
    this.detach();
    this.socket = openSocket(
      { type: 'attach', ...this.agent, from: this.offset },
      (message) => this.hear(message),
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
    if (this.screen) this.screen.terminal.options.disableStdin = !typing;
  }

  hand(action: HandMessage['action'], to?: string): void {
    this.socket?.send({ type: 'hand', action, to });
  }

  /** The screen itself changes only when the agent's terminal has. */
  fitToWindow(): void {
    if (this.holdsHand && this.screen) this.socket?.send({ type: 'resize', size: this.screen.comfortableSize() });
  }

  private attachLater(): void {
    clearTimeout(this.retry);
    this.retry = window.setTimeout(() => this.attach(), RETRY_MS);
  }

  private hear(message: ServerMessage): void {
    if (message.type === 'attached') this.state.set({ connection: message.connection });
    if (message.type === 'exit') this.state.set({ exit: message });
    if (message.type === 'output') {
      this.offset = message.offset;
      if (message.redrawn) void this.screen?.clear();
      void this.screen?.draw(message.size);
      void this.screen?.draw(Uint8Array.from(atob(message.base64), (byte) => byte.charCodeAt(0)));
    }
    if (message.type !== 'refused' || message.of === 'watch') return;
    if (message.of !== 'attach') toast({ tone: 'warn', title: REFUSED[message.of], text: failureWords(message) });
    else if (FINAL.includes(message.code)) this.state.set({ refusal: failureWords(message) });
  }
}
