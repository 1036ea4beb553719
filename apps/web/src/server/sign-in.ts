import { Store } from '../ui/store.js';
import { asFailure, request, sessionToken } from './api.js';

const LINK_PREFIX = '#code=';
const SIGN_OUT_WITHIN_MS = 3000;
const SIGN_OUT_UNCONFIRMED =
  'This browser is signed out, but the server did not confirm it, so the session may still be open there until it expires.';

export const signingIn = new Store<{ readonly busy: boolean; readonly problem?: string }>({ busy: false });

/** Exchanges a token or a one-time code for a session. The secret itself is never stored. */
export async function signIn(secret: string, ifRefused: string): Promise<void> {
  // `fetch` throws on other characters in a header, which would look like a server that does not answer.
  if (!/^[!-~]+$/.test(secret)) {
    signingIn.set({ busy: false, problem: ifRefused });
    return;
  }
  signingIn.set({ busy: true });
  try {
    const { token } = await request('POST /api/session', {}, { bearer: secret });
    sessionToken.set(token);
    signingIn.set({ busy: false });
  } catch (error) {
    const { code, message } = asFailure(error);
    signingIn.set({ busy: false, problem: code === 'unauthorized' ? ifRefused : message });
  }
}

/** The browser forgets the session even if the server cannot be reached. */
export async function signOut(): Promise<void> {
  const signal = AbortSignal.timeout(SIGN_OUT_WITHIN_MS);
  const problem = await request('POST /api/session/end', {}, { signal }).then(
    () => undefined,
    (error: unknown) => (asFailure(error).code === 'unauthorized' ? undefined : SIGN_OUT_UNCONFIRMED),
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
