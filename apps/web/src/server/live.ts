import type { Me } from '#contracts/api/access';
import type { Overview } from '#contracts/api/overview';
import type { ServerMessage } from '#contracts/api/socket';
import { mayAct } from '#domain/actor';
import { Store, useStore } from '../ui/store.js';
import { abandonRequests, get } from './api.js';
import { openSocket, type Socket } from './socket.js';

const SILENCE_MS = 6000;
const RETRY_MS = { first: 500, last: 4000 };

/** There is an overview only while the server is heard from, so nothing old can be shown or answered. */
export const connection = new Store<Overview | 'connecting' | 'lost'>('connecting');
export const identity = new Store<Me | undefined>(undefined);
/** A phone's clock may be wrong, so ages are told by the server's. */
export const serverTime = new Store(Date.now());

export const useMe = () => useStore(identity);
export const useMayAct = () => mayAct(useMe() ?? { role: 'viewer' });
export const useConnected = () => useOverview() !== undefined;

export function useOverview(): Overview | undefined {
  const state = useStore(connection);
  return typeof state === 'string' ? undefined : state;
}

/** The overview, unless its lists are empty only because the projector is away. */
export function useKnownOverview(): Overview | undefined {
  const overview = useOverview();
  return overview?.unavailable.includes('projector') ? undefined : overview;
}

/** Keeps these stores current until the function that it returns is called. */
export function watchServer(): () => void {
  let socket: Socket | undefined;
  let timer: number | undefined;
  let retryMs = RETRY_MS.first;
  let attempt = 0;

  const after = (ms: number, action: () => void) => {
    clearTimeout(timer);
    timer = window.setTimeout(action, ms);
  };
  const hangUp = () => {
    attempt++;
    clearTimeout(timer);
    socket?.close();
    abandonRequests();
  };
  const lose = () => {
    hangUp();
    connection.set('lost');
    after(retryMs, connect);
    retryMs = Math.min(retryMs * 2, RETRY_MS.last);
  };
  const hear = (message: ServerMessage) => {
    if (message.type === 'refused') {
      lose();
      return;
    }
    after(SILENCE_MS, lose);
    if (message.type === 'pulse') serverTime.set(Date.parse(message.now));
    if (message.type !== 'overview') return;
    retryMs = RETRY_MS.first;
    connection.set(message);
  };
  // A failed handshake does not say why, so a request goes first: it ends a session that was revoked.
  const connect = () => {
    const own = attempt;
    after(SILENCE_MS, lose);
    get<Me>('/me').then(
      (me) => {
        if (own !== attempt) return;
        identity.set(me);
        socket = openSocket({ type: 'watch' }, hear, lose);
      },
      () => {
        if (own === attempt) lose();
      },
    );
  };

  connect();
  return () => {
    hangUp();
    connection.set('connecting');
    identity.set(undefined);
  };
}
