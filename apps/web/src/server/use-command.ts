import { useRef, useState } from 'react';
import { paths } from '../ui/routes.js';
import { toast } from '../ui/toasts.js';
import { asFailure, post } from './api.js';
import { useConnected } from './live.js';

const UNKNOWN = 'No reply came, so its outcome is unknown. It was not sent again. Look before you repeat it.';

export interface Command {
  /** While one is on its way, and while there is no connection. */
  readonly locked: boolean;
  /** Resolves to the reply, or to nothing once it has told the user why. `what` names the command in that. */
  readonly send: <Reply = object>(what: string, path: string, body?: object) => Promise<Reply | undefined>;
}

export function useCommand(): Command {
  const connected = useConnected();
  const [busy, setBusy] = useState(false);
  // A second press can come before the first has been rendered.
  const sending = useRef(false);

  async function send<Reply>(what: string, path: string, body?: object): Promise<Reply | undefined> {
    if (sending.current || !connected) return undefined;
    sending.current = true;
    setBusy(true);
    try {
      return await post<Reply>(path, body);
    } catch (error) {
      const { code, message, deliveryId } = asFailure(error);
      const link = deliveryId ? { text: 'See the evidence', path: paths.delivery(deliveryId) } : undefined;
      toast({ tone: 'bad', title: what, text: code === 'no_reply' ? UNKNOWN : message, link });
      return undefined;
    } finally {
      sending.current = false;
      setBusy(false);
    }
  }
  return { locked: busy || !connected, send };
}
