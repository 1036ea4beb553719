import { useRef, useState } from 'react';
import type { InputOf, PathOf } from '#contracts/api/routes';
import { hrefs } from '../ui/routes.js';
import { toast } from '../ui/toasts.js';
import { asFailure, request } from './api.js';
import { useConnected } from './live.js';

const NO_REPLY = 'No reply came, so its outcome is unknown. It was not sent again. Check before you repeat it.';

/** Sends one command at a time. `locked` is true while one is in flight, and while there is no connection. */
export function useCommand() {
  const connected = useConnected();
  const [busy, setBusy] = useState(false);
  // A second press can come before `busy` has been rendered.
  const sending = useRef(false);

  /** Resolves to the reply. A failure is shown in a toast under `title`, and resolves to undefined. */
  async function send<Path extends PathOf<'POST'>>(title: string, path: Path, input: InputOf<`POST ${Path}`>) {
    if (sending.current || !connected) return undefined;
    sending.current = true;
    setBusy(true);
    try {
      return await request<`POST ${Path}`>(`POST ${path}`, input);
    } catch (error) {
      const { code, message, deliveryId } = asFailure(error);
      const link = deliveryId ? { text: 'See the evidence', href: hrefs.delivery(deliveryId) } : undefined;
      toast({ tone: 'bad', title, text: code === 'no_reply' ? NO_REPLY : message, link });
      return undefined;
    } finally {
      sending.current = false;
      setBusy(false);
    }
  }
  return { locked: busy || !connected, send };
}
