import { SOCKET_PROTOCOL, TOKEN_PROTOCOL_PREFIX } from '#contracts/api/access';
import type { ClientMessage, ServerMessage } from '#contracts/api/socket';
import { sessionToken } from './api.js';

export interface Socket {
  /** Drops the message unless the socket is open. */
  send(message: ClientMessage): void;
  /** No callback is called after this, not even `onClose`. */
  close(): void;
}

export function openSocket(
  first: ClientMessage,
  onMessage: (message: ServerMessage) => void,
  onClose: () => void,
): Socket {
  const url = new URL('/api/ws', location.origin.replace(/^http/, 'ws'));
  const socket = new WebSocket(url, [SOCKET_PROTOCOL, TOKEN_PROTOCOL_PREFIX + (sessionToken.get() ?? '')]);
  const send = (message: ClientMessage) => {
    if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
  };
  socket.onopen = () => send(first);
  socket.onmessage = ({ data }: MessageEvent<string>) => onMessage(JSON.parse(data) as ServerMessage);
  socket.onclose = onClose;
  return {
    send,
    close() {
      socket.onopen = socket.onmessage = socket.onclose = null;
      socket.close();
    },
  };
}
