import type { RawData, WebSocket } from 'ws';
import {
  AttachMessage,
  type ClientMessage,
  HandMessage,
  KeysMessage,
  type RefusedMessage,
  ReportsMessage,
  ResizeMessage,
  type ServerMessage,
  StdinMessage,
  WatchMessage,
} from '#contracts/api/socket';
import { refusalOf } from '#messaging/rpc/microservice';
import { problemsWith, type Shape } from '#contracts/validation/checks';
import { basicActor } from '#domain/actor';
import { takingTurns } from '#platform/turns';
import { Refusal } from '#domain/refusals';
import { ignoringErrors } from '#platform/errors';
import { type Audience, type Caller, checkAudience } from '../auth/caller.js';
import { refusalSeenBy } from '../auth/visibility.js';
import type { BackendService } from '../shared/backend.service.js';
import { Attachment } from './attachment.js';
import { OutputReader } from './output-reader.js';
import type { PresenceService } from './presence.service.js';
import type { OverviewService } from './overview.service.js';
import { streamOutput, type Viewer } from './terminal-output.js';

const BACKLOG_MESSAGES_MAX = 16;
const UNREAD_BYTES_MAX = 2 ** 20;
const EXPELLED_GRACE_MS = 1000;

/** Every message that a client may send, and who may send it. */
const MESSAGES: Readonly<Record<ClientMessage['type'], readonly [Shape, Audience]>> = {
  watch: [WatchMessage, 'viewers'],
  attach: [AttachMessage, 'terminals'],
  keys: [KeysMessage, 'operators'],
  reports: [ReportsMessage, 'operators'],
  resize: [ResizeMessage, 'operators'],
  stdin: [StdinMessage, 'operators'],
  hand: [HandMessage, 'operators'],
};

interface Services {
  readonly backend: BackendService;
  readonly overviews: OverviewService;
  readonly presence: PresenceService;
}

/** One open socket: validates its messages, checks who may send them, and handles them one at a time. */
export class SocketConnection implements Viewer {
  /** Set for the follower, the one connection that may have the agent's own streams. */
  private followed: { readonly runId: string; readonly agentId: string; readonly runnerId: string } | undefined;
  private attachment: Attachment | undefined;
  private reader: OutputReader | undefined;
  private removePresence: (() => void) | undefined;
  private expelled = false;
  private backlog = 0;
  /** Messages are handled in order, so that keys never overtake the message that takes the hand for them. */
  private queue: Promise<void> = Promise.resolve();

  constructor(
    private readonly socket: WebSocket,
    private readonly caller: Caller,
    private readonly services: Services,
  ) {
    const turn = takingTurns();
    socket.on('message', (data, isBinary) => {
      // Backpressure: a paste that comes faster than the agent reads must wait in the client, and not in this process.
      if (++this.backlog === BACKLOG_MESSAGES_MAX) socket.pause();
      this.queue = this.queue
        .then(() => this.handle(isBinary ? undefined : parse(data)))
        .then(() => {
          // With all services in one process a message may need no I/O, and a burst of them would hold up every prompt.
          if (--this.backlog > 0) return turn();
          socket.resume();
          return undefined;
        });
    });
    socket.on('close', () => {
      void this.queue.then(() => {
        this.removePresence?.();
        return Promise.all([this.reader?.tell({ leaves: true }), this.attachment?.end()]);
      });
    });
    socket.on('error', () => socket.terminate());
  }

  get isFollower(): boolean {
    return this.followed !== undefined;
  }

  get isOpen(): boolean {
    return this.socket.readyState === this.socket.OPEN;
  }

  send(message: ServerMessage): Promise<void> {
    return new Promise((resolve) => this.socket.send(JSON.stringify(message), () => resolve()));
  }

  /** Refuses the client and closes its socket, for a token that is no longer valid. */
  expel(error: unknown): void {
    if (this.expelled) return;
    this.expelled = true;
    this.refuse(this.attachment ? 'attach' : 'watch', error);
    setTimeout(() => this.socket.terminate(), EXPELLED_GRACE_MS).unref();
  }

  private async handle(message: ClientMessage | undefined): Promise<void> {
    if (this.expelled) return;
    try {
      if (!message) throw new Refusal('request_invalid');
      checkAudience(this.caller, MESSAGES[message.type][1]);
      if (message.type === 'watch' || message.type === 'attach') await this.begin(message);
      else if (!this.attachment) throw new Refusal('request_invalid', 'Attach to a terminal first.');
      else if (message.type === 'keys') await this.attachment.type(message.keys);
      else if (message.type === 'reports') await this.sendReports(message);
      else if (message.type === 'stdin') await this.sendStdin(message);
      else if (message.type === 'resize') await this.attachment.resize(message);
      else await this.attachment.changeHand(message);
    } catch (error) {
      if (message?.type !== 'reports') this.refuse(message?.type ?? 'attach', error);
    }
  }

  private async begin(message: WatchMessage | AttachMessage): Promise<void> {
    const { backend, overviews, presence } = this.services;
    const { actor } = this.caller;
    if (this.removePresence)
      throw new Refusal('request_invalid', 'This socket already watches or is attached. Open another socket.');
    if (message.type === 'watch') {
      this.removePresence = presence.add({ ...basicActor(actor), terminal: null });
      void overviews.stream(this.caller, this);
      return;
    }
    const { runId, agentId, follower, hold } = message;
    if (message.stream && !follower) throw new Refusal('request_invalid', 'Only the follower can read a stream.');
    if (message.direct && !follower && !hold)
      throw new Refusal('request_invalid', 'Only the follower or a holder can have the output unfiltered.');
    if (follower || hold) checkAudience(this.caller, 'operators');
    const { agents, runnerId, startedBy } = await backend.projector.status({ run: runId });
    if (!agents.some((agent) => agent.agentId === agentId)) throw new Refusal('agent_unknown');
    // A follower gets every byte, so it can slow the agent down, and it replaces the run's previous follower.
    if (follower && (startedBy !== actor.name || actor.account))
      throw new Refusal('request_invalid', 'Only the token that launched a run can attach as its follower.');
    if (follower) this.followed = { runId, agentId, runnerId };
    // A caller reads stdout on a second connection, and is present only once.
    this.removePresence =
      message.stream === 'stdout'
        ? () => undefined
        : presence.add({ ...basicActor(actor), terminal: { runId, agentId } });
    this.attachment = new Attachment(message, actor, backend, (of, error) => this.refuse(of, error));
    await this.attachment.begin();
    await this.send({ type: 'attached', connection: actor.connection });
    this.reader = new OutputReader(message, actor, backend.runner(runnerId), backend.log);
    void streamOutput(message, this.reader, this, backend);
  }

  /** They wait behind the keys, so that the release of a key never comes before its press. */
  private async sendReports({ reports }: ReportsMessage): Promise<void> {
    await this.attachment?.typed();
    await this.reader?.tell({ reports });
  }

  /** It goes straight to the runner, so it is never journaled and needs no supervisor. */
  private async sendStdin({ offset, base64, end }: StdinMessage): Promise<void> {
    if (!this.followed) throw new Refusal('request_invalid', "Only the follower can send an agent's stdin.");
    const { runnerId, ...agent } = this.followed;
    const taken = await this.services.backend.runner(runnerId).stdin({ ...agent, offset, base64, end });
    await this.send({ type: 'stdin', ...taken });
  }

  private refuse(of: RefusedMessage, error: unknown): void {
    const { code, message } = refusalSeenBy(this.caller, refusalOf(error, this.services.backend.log));
    // Without this limit, a client that sends and never reads would fill this process's memory with refusals.
    if (this.socket.bufferedAmount < UNREAD_BYTES_MAX) void this.send({ type: 'refused', of, code, message });
    if (of === 'attach' || of === 'watch') this.socket.close();
  }
}

/** Undefined for anything but a valid message. */
function parse(data: RawData): ClientMessage | undefined {
  return ignoringErrors(() => {
    const message = JSON.parse((data as Buffer).toString()) as ClientMessage;
    const isKnown = Object.hasOwn(MESSAGES, message.type);
    return isKnown && problemsWith(MESSAGES[message.type][0], message).length === 0 ? message : undefined;
  });
}
