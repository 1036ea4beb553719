import { once } from 'node:events';
import type { Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { WebSocket } from 'ws';
import type { AttachMessage, ClientMessage, ExitMessage, ServerMessage } from '#contracts/api/socket';
import type { TerminalSize } from '#domain/launch';
import { Refusal } from '#domain/refusals';
import type { Gateway } from './gateway.js';
import type { HeldCards } from './held-cards.js';
import { isInteractive } from '../queue/display.js';
import { terminalSize } from './launch-body.js';
import { openSocket } from './socket.js';

const RECONNECT_MS = 200;
const RECONNECT_WITHIN_MS = 30_000;
/** Ctrl-], also as the kitty and xterm keyboard protocols spell it. */
const DETACH = /\x1d|\x1b\[93(?::\d*)*;5(?::\d)?u|\x1b\[27;5;93~/;
const CLEAR = '\x1b[H\x1b[2J';
/** Switches off what an agent may have left on: the mouse, focus reports, bracketed paste and its colours. */
const RESTORE = '\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1006l\x1b[?1004l\x1b[?2004l\x1b[?2026l\x1b[?1l\x1b[?25h\x1b[0m';
const SCREEN_SWITCH = /\x1b\[\?1049[hl]/g;

export interface TerminalOptions {
  readonly attach: Omit<AttachMessage, 'type'>;
  readonly screen: Writable & { readonly isTTY?: boolean; resize?(size: TerminalSize): void };
  readonly sendsKeys: boolean;
}

/** Shows an agent's terminal in ours. It reconnects by itself, and never sends keys that were typed while it was disconnected. */
export class TerminalSession {
  private socket: WebSocket | undefined;
  private cards: HeldCards | undefined;
  private from: number | null;
  private outcome: ExitMessage | 'detached' | Refusal | undefined;
  private onAlternateScreen = false;
  private explainedCode = '';
  private attachedAt: number | undefined;

  constructor(
    private readonly gateway: Gateway,
    private readonly options: TerminalOptions,
  ) {
    this.from = options.attach.from ?? null;
  }

  async run(): Promise<ExitMessage | 'detached'> {
    const { attach, screen, sendsKeys } = this.options;
    if (sendsKeys && isInteractive(screen))
      this.cards = new (await import('./held-cards.js')).HeldCards(this.gateway, attach, screen);
    const restoreTerminal = this.takeTerminal();
    try {
      for (let lostAt = Date.now(); !this.outcome;) {
        const before = this.attachedAt;
        await this.connect();
        if (this.attachedAt !== before) lostAt = Date.now();
        if (Date.now() - lostAt > RECONNECT_WITHIN_MS || !this.gateway.mayReturn()) {
          this.outcome ??= new Refusal(
            'server_unavailable',
            'The connection to the server was lost. `belay status` shows what became of the agent.',
          );
        }
        if (this.socket) await sleep(RECONNECT_MS);
      }
    } finally {
      this.cards?.stop();
      restoreTerminal();
    }
    if (this.outcome instanceof Refusal) throw this.outcome;
    return this.outcome;
  }

  detach(): void {
    this.finish('detached');
  }

  private async connect(): Promise<void> {
    const socket = await openSocket(this.gateway, (refusal) => this.finish(refusal));
    if (this.outcome) socket.terminate();
    else this.socket = socket;
    socket.on('open', () => this.send({ type: 'attach', ...this.options.attach, from: this.from }));
    socket.on('message', (data: Buffer) => this.handleMessage(JSON.parse(data.toString()) as ServerMessage));
    await new Promise((resolve) => socket.once('close', resolve));
  }

  private handleMessage(message: ServerMessage): void {
    if (this.outcome) return;
    switch (message.type) {
      case 'attached':
        this.attachedAt = Date.now();
        return this.sendSize();
      case 'output':
        this.from = message.offset;
        this.options.screen.resize?.(message.size);
        return this.show(Buffer.from(message.base64, 'base64'), message);
      case 'refused':
        if (message.of === 'keys') return this.refusedKeys(message);
        if (message.of === 'resize') return;
        // After a reconnection these are waited out, since a server that has just restarted may lack a service yet.
        if (this.attachedAt === undefined || !/_unavailable$|^run_moving$/.test(message.code))
          this.finish(new Refusal(message.code, message.message));
        return;
      case 'exit':
        return this.finish(message);
      default:
        return;
    }
  }

  private show(bytes: Buffer, { redrawn, size }: { readonly redrawn: boolean; readonly size: TerminalSize }): void {
    const { screen } = this.options;
    const write = (output: Buffer) => this.cards?.screen.write(output, size) ?? screen.write(output);
    if (screen.isTTY) {
      if (redrawn) write(Buffer.from(CLEAR));
      const switched = bytes.toString('latin1').match(SCREEN_SWITCH)?.at(-1);
      if (switched) this.onAlternateScreen = switched.endsWith('h');
    }
    const { socket } = this;
    if (write(bytes) || !socket || socket.isPaused) return;
    socket.pause();
    // A screen that has failed will never drain, and the rest of the output must still be read.
    void once(screen, 'drain')
      .catch(() => undefined)
      .then(() => socket.resume());
  }

  /** A bell says that keys were dropped. A cause that will drop further keys is also explained, once. */
  private refusedKeys({ code, message }: { readonly code: string; readonly message: string }): void {
    this.ring();
    if (['keys_dropped', 'decision_in_flight', this.explainedCode].includes(code)) return;
    this.explainedCode = code;
    process.stderr.write(`\r\nbelay: ${code}: ${message}\r\n`);
  }

  private ring(): void {
    if (this.options.screen.isTTY) this.options.screen.write('\x07');
  }

  private readonly onKeys = (typed: string): void => {
    const detachAt = typed.search(DETACH);
    const keys = detachAt < 0 ? typed : typed.slice(0, detachAt);
    if (keys && !this.cards?.takeKeys(keys) && !this.send({ type: 'keys', keys })) this.ring();
    if (detachAt >= 0) this.detach();
  };

  private readonly sendSize = (): void => {
    const size = terminalSize();
    if (size) this.send({ type: 'resize', size });
    this.cards?.redraw();
  };

  private send(message: ClientMessage): boolean {
    const isOpen = this.socket !== undefined && this.socket.readyState === this.socket.OPEN;
    if (isOpen) this.socket?.send(JSON.stringify(message));
    if (message.type === 'attach' && this.options.sendsKeys) process.stdin.resume();
    return isOpen;
  }

  private finish(outcome: NonNullable<TerminalSession['outcome']>): void {
    const { socket } = this;
    this.outcome ??= outcome;
    this.socket = undefined;
    socket?.resume();
    socket?.close();
    // A gateway that has stalled must not keep the user from their shell.
    setTimeout(() => socket?.terminate(), 500).unref();
  }

  private takeTerminal(): () => void {
    const { stdin, stdout } = process;
    const { screen, sendsKeys } = this.options;
    const isRaw = sendsKeys && stdin.isTTY;
    if (isRaw) stdin.setRawMode(true);
    // Keys wait in stdin until the first connection is made.
    if (sendsKeys)
      stdin
        .pause()
        .setEncoding('utf8')
        .on('data', this.onKeys)
        .on('error', () => undefined);
    stdout.on('resize', this.sendSize);
    return () => {
      stdout.off('resize', this.sendSize);
      if (isRaw) stdin.setRawMode(false);
      if (sendsKeys) stdin.off('data', this.onKeys).pause();
      if (screen.isTTY) screen.write(`${this.onAlternateScreen ? '\x1b[?1049l' : ''}${RESTORE}`);
    };
  }
}
