import type { Me } from '#contracts/api/access';
import type { Overview } from '#contracts/api/overview';
import type { ServerMessage } from '#contracts/api/socket';
import { mayAct } from '#domain/actor';
import { serverTime } from '../ui/format.js';
import { Store, useStore } from '../ui/store.js';
import { abortRequests, request } from './api.js';
import { openSocket, type Socket } from './socket.js';

const SILENCE_MS = 6000;
const RETRY_MS = { first: 500, last: 4000 };

/** The overview is dropped as soon as the server goes silent, so that no stale prompt can be shown or answered. */
export const connection = new Store<Overview | 'connecting' | 'lost'>('connecting');
export const identity = new Store<Me | undefined>(undefined);

export const useMe = () => useStore(identity);
export const useMayAct = () => mayAct(useMe() ?? { role: 'viewer' });
export const useKnownOverview = () => knownOverview(useStore(connection));
export const useConnected = () => useOverview() !== undefined;

export function useOverview(): Overview | undefined {
  const state = useStore(connection);
  return typeof state === 'string' ? undefined : state;
}

/** The overview, unless its lists are empty only because the projector does not answer. */
export function knownOverview(state: Overview | 'connecting' | 'lost'): Overview | undefined {
  return typeof state === 'string' || state.unavailable.includes('projector') ? undefined : state;
}

/** Keeps `connection`, `identity` and `serverTime` up to date until the returned function is called. */
export function watchServer(): () => void {
  let socket: Socket | undefined;
  let timer: number | undefined;
  let retryMs = RETRY_MS.first;
  let attempt = 0;

  const after = (ms: number, action: () => void) => {
    clearTimeout(timer);
    timer = window.setTimeout(action, ms);
  };
  const disconnect = () => {
    attempt++;
    clearTimeout(timer);
    socket?.close();
    abortRequests();
  };
  const reconnectLater = () => {
    disconnect();
    connection.set('lost');
    after(retryMs, connect);
    retryMs = Math.min(retryMs * 2, RETRY_MS.last);
  };
  const onMessage = (message: ServerMessage) => {
    if (message.type === 'refused') {
      reconnectLater();
      return;
    }
    after(SILENCE_MS, reconnectLater);
    if (message.type === 'pulse') serverTime.set(Date.parse(message.now));
    if (message.type !== 'overview') return;
    retryMs = RETRY_MS.first;
    connection.set(message);
  };
  // A failed handshake does not say why, so an HTTP request goes first. Its 401 signs out a revoked session.
  const connect = () => {
    const thisAttempt = attempt;
    after(SILENCE_MS, reconnectLater);
    request('GET /api/me', {}).then(
      (me) => {
        if (thisAttempt !== attempt) return;
        identity.set(me);
        socket = openSocket({ type: 'watch' }, onMessage, reconnectLater);
      },
      () => {
        if (thisAttempt === attempt) reconnectLater();
      },
    );
  };

  connect();
  return () => {
    disconnect();
    connection.set('connecting');
    identity.set(undefined);
  };
}
