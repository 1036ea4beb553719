import { once } from 'node:events';
import type { Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { WebSocket } from 'ws';
import type { ClientMessage, ExitMessage, ServerMessage } from '#contracts/api/socket';
import type { Stream } from '#domain/launch';
import { Refusal } from '#domain/refusals';
import { Failure } from '#platform/failure';
import type { Gateway } from './gateway.js';
import { openSocket } from './socket.js';
import type { StdinSender } from './stdin-sender.js';

const RECONNECT_MS = 200;
const RECONNECT_WITHIN_MS = 30_000;
const LOST = 'The connection to the server was lost. `belay status` shows what became of the agent.';

export interface StreamOptions {
  readonly runId: string;
  readonly agentId: string;
  readonly stream: Stream;
  readonly into: Writable;
  /** Sent over the same connection. */
  readonly stdin?: StdinSender | undefined;
}

/** Copies one of an agent's streams, every byte once. It reconnects by itself, and fails rather than leave a gap. */
export class StreamSession {
  private socket: WebSocket | undefined;
  private from = 0;
  private outcome: ExitMessage | 'detached' | Error | undefined;
  private attachments = 0;

  constructor(
    private readonly gateway: Gateway,
    private readonly options: StreamOptions,
  ) {}

  async run(): Promise<ExitMessage | 'detached'> {
    this.options.stdin
      ?.run((message) => this.send(message))
      .catch((error: unknown) => this.finish(error instanceof Error ? error : new Error(String(error))));
    for (let lostAt = Date.now(); !this.outcome;) {
      const before = this.attachments;
      await this.connect();
      if (this.attachments !== before) lostAt = Date.now();
      if (Date.now() - lostAt > RECONNECT_WITHIN_MS || !(await this.gateway.mayReconnect()))
        this.finish(new Refusal('server_unavailable', LOST));
      if (this.socket) await sleep(RECONNECT_MS);
    }
    if (this.outcome instanceof Error) throw this.outcome;
    return this.outcome;
  }

  detach(): void {
    this.finish('detached');
  }

  private async connect(): Promise<void> {
    const { runId, agentId, stream } = this.options;
    const socket = await openSocket(this.gateway, (refusal) => this.finish(refusal));
    if (this.outcome) socket.terminate();
    else this.socket = socket;
    socket.on('open', () => this.send({ type: 'attach', runId, agentId, stream, follower: true, from: this.from }));
    socket.on('message', (data: Buffer) => this.handleMessage(JSON.parse(data.toString()) as ServerMessage));
    await new Promise((resolve) => socket.once('close', resolve));
  }

  private handleMessage(message: ServerMessage): void {
    if (this.outcome) return;
    const { stdin, stream } = this.options;
    switch (message.type) {
      case 'attached':
        this.attachments++;
        return stdin?.connected();
      case 'output':
        this.from = message.offset;
        if (!message.redrawn) return this.write(Buffer.from(message.base64, 'base64'));
        return this.finish(
          new Failure(
            'output_lost',
            `The agent's ${stream} may be incomplete, as its runner was out of reach for too long. \`belay replay\` shows what was recorded.`,
          ),
        );
      case 'stdin':
        return stdin?.replied(message);
      case 'refused': {
        const refusal = new Refusal(message.code, message.message);
        if (message.of === 'stdin') return stdin?.replied(refusal);
        // These are waited out, since a server that has just restarted may lack a service yet.
        return /_unavailable$|^run_moving$/.test(message.code) ? undefined : this.finish(refusal);
      }
      case 'exit':
        return this.finish(message);
      default:
        return;
    }
  }

  private write(bytes: Buffer): void {
    const { socket } = this;
    const { into } = this.options;
    if (bytes.length === 0 || into.write(bytes) || !socket || socket.isPaused) return;
    socket.pause();
    // An output that has failed will never drain, and the rest must still be read.
    void once(into, 'drain')
      .catch(() => undefined)
      .then(() => socket.resume());
  }

  private send(message: ClientMessage): void {
    if (this.socket && this.socket.readyState === this.socket.OPEN) this.socket.send(JSON.stringify(message));
  }

  private finish(outcome: NonNullable<StreamSession['outcome']>): void {
    const { socket } = this;
    this.outcome ??= outcome;
    this.socket = undefined;
    this.options.stdin?.stop();
    socket?.resume();
    socket?.close();
    // A gateway that has stalled must not keep the job from ending.
    setTimeout(() => socket?.terminate(), 500).unref();
  }
}
