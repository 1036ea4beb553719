import type { BrowserSession } from '#contracts/api/access';
import { Store } from '../ui/store.js';
import { asFailure, request } from './api.js';
import { sessionToken } from './session.js';

const LINK_PREFIX = '#code=';
const SIGN_OUT_WITHIN_MS = 3000;
const NOT_ENDED =
  'This browser is signed out, but the server did not confirm it, so the session may still be open there until it expires.';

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

/** The browser forgets the session even if the server cannot be told. */
export async function signOut(): Promise<void> {
  const signal = AbortSignal.timeout(SIGN_OUT_WITHIN_MS);
  const problem = await request('POST', '/session/end', { signal }).then(
    () => undefined,
    (error: unknown) => (asFailure(error).code === 'unauthorized' ? undefined : NOT_ENDED),
  );
  signingIn.set({ busy: false, problem });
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
