import { Store } from '../ui/store.js';
import { toast } from '../ui/toasts.js';
import { asFailure, request, sessionRefused, sessionToken } from './api.js';

const LINK_PREFIX = '#code=';
const LINK_SPENT = 'That link has been used or has expired. Get another with `belay web`.';
const BEGUN_KEY = 'belay.sign-in';
const SIGN_OUT_WITHIN_MS = 3000;
const SIGN_OUT_UNCONFIRMED =
  'This browser is signed out, but the server did not confirm it, so the session may still be open there until it expires.';

export const signingIn = new Store<{ readonly busy: boolean; readonly problem?: string }>({ busy: false });

/** Exchanges a token or a one-time code for a session. The secret itself is never stored. */
export async function signIn(secret: string, ifRefused: string): Promise<void> {
  const [, linkCode] = secret.split(LINK_PREFIX);
  if (linkCode !== undefined) return signIn(linkCode, LINK_SPENT);
  if (/^https?:/i.test(secret)) {
    signingIn.set({
      busy: false,
      problem: 'That is an address with no code in it. Paste a token, or all of the link that `belay web` prints.',
    });
    return;
  }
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
    const problem = code === 'unauthorized' ? ifRefused : message;
    const isSignedIn = sessionToken.get() !== null;
    if (isSignedIn) toast({ tone: 'bad', title: 'You are still signed in as before', text: problem });
    signingIn.set({ busy: false, ...(!isSignedIn && { problem }) });
  }
}

/** Leaves for the provider's page. The ticket stays in this tab, so no other browser can finish the sign-in. */
export async function signInWithProvider(): Promise<void> {
  signingIn.set({ busy: true });
  try {
    const { url, ticket } = await request('POST /api/sign-in/start', {});
    sessionStorage.setItem(BEGUN_KEY, JSON.stringify({ ticket, page: location.hash }));
    location.assign(url);
    // The Back button may bring this page back just as it was left.
    signingIn.set({ busy: false });
  } catch (error) {
    signingIn.set({ busy: false, problem: asFailure(error).message });
  }
}

/** If the provider has just sent the browser back, signs in and goes on to the page that was first asked for. */
export async function finishProviderSignIn(): Promise<void> {
  const query = location.search;
  if (!new URLSearchParams(query).has('state')) return;
  signingIn.set({ busy: true });
  try {
    const { ticket = '', page = '' } = JSON.parse(sessionStorage.getItem(BEGUN_KEY) ?? '{}') as Partial<
      Record<string, string>
    >;
    sessionStorage.removeItem(BEGUN_KEY);
    history.replaceState(null, '', `/${page}`);
    sessionToken.set((await request('POST /api/sign-in/finish', { body: { ticket, query } })).token);
    signingIn.set({ busy: false });
  } catch (error) {
    signingIn.set({ busy: false, problem: asFailure(error).message });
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
  sessionRefused.set(false);
  sessionToken.set(null);
}

export function redeemSignInLinks(): void {
  const redeem = () => {
    if (!location.hash.startsWith(LINK_PREFIX)) return;
    const code = location.hash.slice(LINK_PREFIX.length);
    history.replaceState(null, '', '#/');
    void signIn(code, LINK_SPENT);
  };
  addEventListener('hashchange', redeem);
  redeem();
}
