import type { Me } from '#contracts/api/access';
import type { Overview } from '#contracts/api/overview';
import type { ServerMessage } from '#contracts/api/socket';
import { Refusal } from '#domain/refusals';
import { sleepUnlessAborted } from './best-effort.js';
import type { Gateway } from './gateway.js';
import { openSocket } from './socket.js';

const RECONNECT_MS = 500;
/** Three of the server's heartbeats. */
const SILENCE_MS = 6000;

/** Follows one server's overview of prompts and agents, and reconnects by itself. */
export class ServerWatch {
  /** Undefined while the connection is down, so that nothing old is shown. */
  latest: { readonly overview: Overview; readonly me: Me } | undefined;
  /** Why the connection is down. It stays undefined while the first try is under way. */
  problem: string | undefined;
  private readonly stopped = new AbortController();

  constructor(
    readonly gateway: Gateway,
    private readonly changed: () => void,
  ) {
    void this.keepWatching();
    setTimeout(() => this.latest ?? this.problem ?? this.markDown(), SILENCE_MS).unref();
  }

  stop(): void {
    this.stopped.abort();
  }

  private async keepWatching(): Promise<void> {
    const { signal } = this.stopped;
    do {
      this.markDown(await this.watch().catch((error: unknown) => Refusal.from(error)));
    } while (await sleepUnlessAborted(RECONNECT_MS, signal));
  }

  private markDown(refusal?: Refusal): void {
    const why = refusal && refusal.code !== 'server_unavailable' ? ` ${refusal.message}` : '';
    this.latest = undefined;
    this.problem = `NO CONNECTION to ${this.gateway.url}, so what waits there is not known.${why}`;
    if (!this.stopped.signal.aborted) this.changed();
  }

  private async watch(): Promise<Refusal | undefined> {
    let refusal: Refusal | undefined;
    const me = await this.gateway.get('/api/me');
    const socket = await openSocket(this.gateway, (refused) => (refusal = refused));
    const drop = () => socket.terminate();
    const silence = setTimeout(drop, SILENCE_MS);
    this.stopped.signal.addEventListener('abort', drop);
    if (this.stopped.signal.aborted) drop();
    socket.on('open', () => socket.send(JSON.stringify({ type: 'watch' })));
    socket.on('message', (data: Buffer) => {
      silence.refresh();
      const message = JSON.parse(data.toString()) as ServerMessage;
      if (message.type === 'refused') refusal = new Refusal(message.code, message.message);
      if (message.type !== 'overview') return;
      [this.latest, this.problem] = [{ overview: message, me }, undefined];
      this.changed();
    });
    await new Promise((resolve) => socket.once('close', resolve));
    clearTimeout(silence);
    this.stopped.signal.removeEventListener('abort', drop);
    return refusal;
  }
}
