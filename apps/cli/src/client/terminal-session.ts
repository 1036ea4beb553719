import { once } from 'node:events';
import type { Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { WebSocket } from 'ws';
import type { AttachMessage, ClientMessage, ExitMessage, ServerMessage } from '#contracts/api/socket';
import type { TerminalSize } from '#domain/launch';
import { Refusal } from '#domain/refusals';
import { plainKeys } from '#domain/run/model/plain-keys';
import { TerminalModes } from '#terminal/direct/terminal-modes';
import { OutputFilter } from '#terminal/screen/output-filter';
import type { Gateway } from './gateway.js';
import type { HeldCards } from './held-cards.js';
import { isInteractive } from '../queue/display.js';
import { terminalSize } from './launch-body.js';
import { setRawMode } from './raw-mode.js';
import { openSocket } from './socket.js';
import { TerminalInput } from './terminal-input.js';

const RECONNECT_MS = 200;
const RECONNECT_WITHIN_MS = 30_000;
const CLEAR = '\x1b[H\x1b[2J';
const NOT_TEXT = 'Your terminal sent bytes that are not UTF-8, which were dropped. Set it to UTF-8.';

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
  private readonly modes = new TerminalModes();
  private readonly sequences = new OutputFilter((sequence) => this.modes.take(sequence));
  /** A gateway of release 0.1.0 refuses these. */
  private asTerminal: Pick<AttachMessage, 'direct' | 'suspends'> | undefined;
  private isSuspended = false;
  private explainedCode = '';
  private attachedAt: number | undefined;

  constructor(
    private readonly gateway: Gateway,
    private readonly options: TerminalOptions,
  ) {
    const { attach, screen, sendsKeys } = options;
    this.from = attach.from ?? null;
    if (sendsKeys && isInteractive(screen))
      this.asTerminal = { suspends: true, direct: attach.follower === true || attach.hold === true };
  }

  async run(): Promise<ExitMessage | 'detached'> {
    const { attach, screen } = this.options;
    if (this.asTerminal) this.cards = new (await import('./held-cards.js')).HeldCards(this.gateway, attach, screen);
    const restoreTerminal = this.takeTerminal();
    try {
      for (let lostAt = Date.now(); !this.outcome;) {
        const before = this.attachedAt;
        await this.connect();
        const wasSuspended = this.isSuspended;
        if (wasSuspended) this.suspend();
        if (this.attachedAt !== before) lostAt = Date.now();
        if (Date.now() - lostAt > RECONNECT_WITHIN_MS || !(await this.gateway.mayReconnect())) {
          this.outcome ??= new Refusal(
            'server_unavailable',
            'The connection to the server was lost. `belay status` shows what became of the agent.',
          );
        }
        if (this.socket && !wasSuspended) await sleep(RECONNECT_MS);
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
    socket.on('open', () => this.send({ type: 'attach', ...this.options.attach, ...this.asTerminal, from: this.from }));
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
        if (message.code === 'request_invalid' && this.asTerminal) return void (this.asTerminal = undefined);
        // After a reconnection these are waited out, since a server that has just restarted may lack a service yet.
        if (this.attachedAt === undefined || !/_unavailable$|^run_moving$/.test(message.code))
          this.finish(new Refusal(message.code, message.message));
        return;
      case 'suspended':
        this.isSuspended = true;
        return this.socket?.close();
      case 'exit':
        return this.finish(message);
      default:
        return;
    }
  }

  private show(bytes: Buffer, { redrawn, size }: { readonly redrawn: boolean; readonly size: TerminalSize }): void {
    const { screen } = this.options;
    const write = (output: Buffer) => {
      if (screen.isTTY) this.sequences.take(output);
      return this.cards?.screen.write(output, size) ?? screen.write(output);
    };
    if (screen.isTTY && redrawn) write(Buffer.from(this.resetting() + CLEAR));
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

  private readonly input = new TerminalInput({
    keys: (keys) => {
      if (!this.cards?.takeKeys(plainKeys(keys)) && !this.send({ type: 'keys', keys })) this.ring();
    },
    reports: (reports) => {
      if (this.asTerminal?.direct) this.send({ type: 'reports', reports });
    },
    detach: () => this.detach(),
    notText: () => this.refusedKeys({ code: 'not_utf8', message: NOT_TEXT }),
  });

  /** Gives the shell back, as the agent would have. It returns after `fg`, or at once where no shell controls jobs. */
  private suspend(): void {
    const { screen } = this.options;
    this.isSuspended = false;
    this.cards?.putAllAside();
    const setting = this.modes.setting();
    screen.write(this.resetting());
    setRawMode(false);
    process.kill(0, 'SIGTSTP');
    setRawMode(true);
    screen.write(setting);
    // The alternate screen has lost what was on it.
    if (this.modes.isAlternate) this.from = null;
  }

  private resetting(): string {
    const cancel = this.sequences.isHolding ? '\x18' : '';
    return cancel + this.modes.resetting();
  }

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
    if (isRaw) setRawMode(true);
    // Keys wait in stdin until the first connection is made.
    if (sendsKeys)
      stdin
        .pause()
        .on('data', this.input.take)
        .on('error', () => undefined);
    stdout.on('resize', this.sendSize);
    return () => {
      stdout.off('resize', this.sendSize);
      if (screen.isTTY) screen.write(this.resetting());
      if (isRaw) setRawMode(false);
      if (sendsKeys) stdin.off('data', this.input.take).pause();
    };
  }
}
