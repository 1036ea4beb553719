import type { BrowserSession } from '#contracts/api/access';
import { Store } from '../ui/store.js';
import { asFailure, request } from './api.js';
import { sessionToken } from './session.js';

const LINK_PREFIX = '#code=';

export const signingIn = new Store<{ readonly busy: boolean; readonly problem?: string }>({ busy: false });

/** Trades a token or a one-time code for a session. What was traded is kept nowhere. */
export async function signIn(secret: string, ifRefused: string): Promise<void> {
  // Anything else cannot go in a header, and would look like a server that does not answer.
  if (!/^[!-~]+$/.test(secret)) {
    signingIn.set({ busy: false, problem: ifRefused });
    return;
  }
  signingIn.set({ busy: true });
  try {
    const response = await request('POST', '/session', { bearer: secret });
    sessionToken.set(((await response.json()) as BrowserSession).token);
    signingIn.set({ busy: false });
  } catch (error) {
    const { code, message } = asFailure(error);
    const problem = code === 'unauthorized' ? ifRefused : code === 'no_reply' ? 'The server does not answer.' : message;
    signingIn.set({ busy: false, problem });
  }
}

export function signOut(): void {
  sessionToken.set(null);
}

export function redeemSignInLinks(): void {
  const redeem = () => {
    if (!location.hash.startsWith(LINK_PREFIX)) return;
    const code = location.hash.slice(LINK_PREFIX.length);
    history.replaceState(null, '', '#/');
    void signIn(code, 'That link has been used or has expired. Get another with `belay web`.');
  };
  addEventListener('hashchange', redeem);
  redeem();
}
