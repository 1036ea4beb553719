import type { RawData, WebSocket } from 'ws';
import {
  AttachMessage,
  type ClientMessage,
  HandMessage,
  KeysMessage,
  ResizeMessage,
  type ServerMessage,
  WatchMessage,
} from '#contracts/api/socket';
import type { Log } from '#platform/log';
import { refusalOf } from '#messaging/rpc/microservice';
import { problemsWith, type Shape } from '#contracts/validation/checks';
import { Refusal } from '#domain/refusals';
import { type Audience, checkAudience } from '../auth/auth.decorator.js';
import type { Caller } from '../auth/auth.service.js';
import { refusalSeenBy } from '../auth/visibility.js';
import type { BackendService } from '../shared/backend.service.js';
import { Attachment } from './attachment.js';
import type { PresenceService } from './presence.service.js';
import type { OverviewService } from './overview.service.js';
import { streamOutput, type Viewer } from './terminal-output.js';

const BACKLOG_MESSAGES_MAX = 16;
const UNREAD_BYTES_MAX = 2 ** 20;
const EXPELLED_GRACE_MS = 1000;

/** Every message that a client may send, and who may send it. */
const MESSAGES = new Map<unknown, readonly [Shape, Audience]>([
  ['watch', [WatchMessage, 'viewers']],
  ['attach', [AttachMessage, 'terminals']],
  ['keys', [KeysMessage, 'operators']],
  ['resize', [ResizeMessage, 'operators']],
  ['hand', [HandMessage, 'operators']],
]);

export interface ClientPorts {
  readonly backend: BackendService;
  readonly overviews: OverviewService;
  readonly presence: PresenceService;
  readonly log: Log;
}

/** One open socket. */
export class SocketConnection implements Viewer {
  isFollower = false;
  private attachment: Attachment | undefined;
  private leave: (() => void) | undefined;
  private expelled = false;
  private backlog = 0;
  /** Messages are taken in order, so keys never overtake the hand that they need. */
  private taking: Promise<void> = Promise.resolve();

  constructor(
    private readonly socket: WebSocket,
    private readonly caller: Caller,
    private readonly ports: ClientPorts,
  ) {
    socket.on('message', (data, isBinary) => {
      // A paste that comes faster than the agent reads waits in the sender, and not here.
      if (++this.backlog === BACKLOG_MESSAGES_MAX) socket.pause();
      this.taking = this.taking
        .then(() => this.take(isBinary ? undefined : parse(data)))
        .then(() => {
          if (--this.backlog === 0) socket.resume();
        });
    });
    socket.on('close', () => {
      void this.taking.then(() => {
        this.leave?.();
        return this.attachment?.end();
      });
    });
    socket.on('error', () => socket.terminate());
  }

  get isOpen(): boolean {
    return this.socket.readyState === this.socket.OPEN;
  }

  send(message: ServerMessage): Promise<void> {
    return new Promise((resolve) => this.socket.send(JSON.stringify(message), () => resolve()));
  }

  /** Its token no longer opens the door. */
  expel(error: unknown): void {
    if (this.expelled) return;
    this.expelled = true;
    this.refuse(this.attachment ? 'attach' : 'watch', error);
    setTimeout(() => this.socket.terminate(), EXPELLED_GRACE_MS).unref();
  }

  private async take(message: ClientMessage | undefined): Promise<void> {
    if (this.expelled) return;
    try {
      if (!message) throw new Refusal('request_invalid');
      checkAudience(this.caller, MESSAGES.get(message.type)?.[1]);
      if (message.type === 'watch' || message.type === 'attach') await this.begin(message);
      else if (!this.attachment) throw new Refusal('request_invalid', 'Attach to a terminal first.');
      else if (message.type === 'keys') await this.attachment.type(message.keys);
      else if (message.type === 'resize') await this.attachment.resize(message.size);
      else await this.attachment.handOver(message);
    } catch (error) {
      this.refuse(message?.type ?? 'attach', error);
    }
  }

  private async begin(message: WatchMessage | AttachMessage): Promise<void> {
    const { backend, overviews, presence } = this.ports;
    const { actor } = this.caller;
    if (this.leave) throw new Refusal('request_invalid', 'A socket watches, or attaches to one terminal.');
    if (message.type === 'watch') {
      this.leave = presence.arrive({ ...actor, terminal: null });
      void overviews.stream(this.caller, this);
      return;
    }
    const { runId, agentId, follower, hold } = message;
    if (follower || hold) checkAudience(this.caller, 'operators');
    const { agents, runnerId, startedBy } = await backend.projector.status({ run: runId });
    if (!agents.some((agent) => agent.agentId === agentId)) throw new Refusal('agent_unknown');
    // A follower can slow the agent, and takes the place of the one before it.
    if (follower && startedBy !== actor.name)
      throw new Refusal('request_invalid', 'Only whoever launched a run can be its follower.');
    this.isFollower = follower ?? false;
    this.leave = presence.arrive({ ...actor, terminal: { runId, agentId } });
    this.attachment = new Attachment(message, actor, backend, (of, error) => this.refuse(of, error));
    await this.attachment.begin();
    await this.send({ type: 'attached', connection: actor.connection });
    void streamOutput(message, runnerId, this, backend);
  }

  private refuse(of: ClientMessage['type'], error: unknown): void {
    const { code, message } = refusalSeenBy(this.caller, refusalOf(error, this.ports.log));
    // Or a client that sends and never reads would fill this process's memory.
    if (this.socket.bufferedAmount < UNREAD_BYTES_MAX) void this.send({ type: 'refused', of, code, message });
    if (of === 'attach' || of === 'watch') this.socket.close();
  }
}

function parse(data: RawData): ClientMessage | undefined {
  try {
    const message = JSON.parse((data as Buffer).toString()) as ClientMessage;
    const shape = MESSAGES.get(message.type)?.[0];
    return shape && problemsWith(shape, message).length === 0 ? message : undefined;
  } catch {
    return undefined;
  }
}
