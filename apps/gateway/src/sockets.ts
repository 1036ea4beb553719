import { type IncomingMessage, type Server, STATUS_CODES } from 'node:http';
import type { Duplex } from 'node:stream';
import { type RawData, type WebSocket, WebSocketServer } from 'ws';
import { AttachMessage, type ClientMessage, KeysMessage, ResizeMessage, type ServerMessage } from '#contracts/socket';
import type { Log } from '#contracts/system';
import { refusalOf } from '#contracts/transport/microservice';
import { problemsWith, type Shape } from '#contracts/validation';
import type { Actor } from '#domain/actor';
import { REQUEST_BYTES_MAX } from '#domain/limits';
import { Refusal } from '#domain/refusals';
import { Attachment } from './attachment.js';
import type { Door } from './door.js';
import { statusOf } from './http-edge.js';
import type { Services } from './services.js';
import { streamOutput, type Viewer } from './terminal-output.js';

const BACKLOG_MESSAGES_MAX = 16;

const SHAPES = new Map<unknown, Shape>([
  ['attach', AttachMessage],
  ['keys', KeysMessage],
  ['resize', ResizeMessage],
]);

/** Serves `/api/ws`, on which a client attaches to one terminal. */
export function serveSockets(server: Server, door: Door, services: Services, log: Log): WebSocketServer {
  const sockets = new WebSocketServer({ noServer: true, maxPayload: REQUEST_BYTES_MAX });
  server.on('upgrade', (request: IncomingMessage, stream: Duplex, head: Buffer) => {
    try {
      door.checkOrigin(request);
      const actor = door.admit(request);
      if (request.url?.split('?')[0] !== '/api/ws') throw new Refusal('not_found');
      sockets.handleUpgrade(request, stream, head, (socket) => new Client(socket, actor, services, log));
    } catch (error) {
      const status = statusOf(refusalOf(error, log));
      stream.on('error', () => undefined);
      stream.end(`HTTP/1.1 ${status} ${STATUS_CODES[status] ?? ''}\r\nConnection: close\r\nContent-Length: 0\r\n\r\n`);
    }
  });
  return sockets;
}

class Client implements Viewer {
  private attachment: Attachment | undefined;
  private backlog = 0;
  /** Messages are taken in order, so keys never overtake the hand that they need. */
  private taking: Promise<void> = Promise.resolve();

  constructor(
    private readonly socket: WebSocket,
    private readonly actor: Actor,
    private readonly services: Services,
    private readonly log: Log,
  ) {
    socket.on('message', (data) => {
      // A paste that comes faster than the agent reads waits in the sender, and not here.
      if (++this.backlog === BACKLOG_MESSAGES_MAX) socket.pause();
      this.taking = this.taking
        .then(() => this.take(data))
        .then(() => {
          if (--this.backlog === 0) socket.resume();
        });
    });
    socket.on('close', () => void this.taking.then(() => this.attachment?.end()));
    socket.on('error', () => socket.terminate());
  }

  get isOpen(): boolean {
    return this.socket.readyState === this.socket.OPEN;
  }

  send(message: ServerMessage): Promise<void> {
    return new Promise((resolve) => this.socket.send(JSON.stringify(message), () => resolve()));
  }

  private async take(data: RawData): Promise<void> {
    const message = parse(data);
    try {
      if (!message) throw new Refusal('request_invalid');
      if (message.type === 'attach') await this.attach(message);
      else if (!this.attachment) throw new Refusal('request_invalid', 'Attach to a terminal first.');
      else if (message.type === 'keys') await this.attachment.type(message.keys);
      else if (message.type === 'resize') await this.attachment.resize(message.size);
    } catch (error) {
      this.refuse(message?.type ?? 'attach', error);
    }
  }

  private async attach(message: AttachMessage): Promise<void> {
    if (this.attachment) throw new Refusal('request_invalid', 'A socket attaches to one terminal.');
    this.attachment = new Attachment(message, this.actor, this.services, (of, error) => this.refuse(of, error));
    await this.attachment.begin();
    await this.send({ type: 'attached', connection: this.actor.connection });
    void streamOutput(message, this, this.services);
  }

  private refuse(of: ClientMessage['type'], error: unknown): void {
    const { code, message } = refusalOf(error, this.log);
    void this.send({ type: 'refused', of, code, message });
    if (of === 'attach') this.socket.close();
  }
}

function parse(data: RawData): ClientMessage | undefined {
  try {
    const message = JSON.parse((data as Buffer).toString()) as ClientMessage;
    const shape = SHAPES.get(message.type);
    return shape && problemsWith(shape, message).length === 0 ? message : undefined;
  } catch {
    return undefined;
  }
}
