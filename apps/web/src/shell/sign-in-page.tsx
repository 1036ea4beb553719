import { sessionRefused } from '../server/api.js';
import { signIn, signingIn, signInWithProvider } from '../server/sign-in.js';
import { useFetched } from '../server/use-fetched.js';
import { Sentence } from '../ui/format.js';
import { Note } from '../ui/note.js';
import { useStore } from '../ui/store.js';

const SIGNED_OUT =
  'You were signed out, because your session expired or its token was revoked. If you cannot sign in again, ask the owner.';

export function SignInPage() {
  const wasRefused = useStore(sessionRefused);
  const { busy, problem = wasRefused ? SIGNED_OUT : undefined } = useStore(signingIn);
  const provider = useFetched('/api/sign-in', {}).value?.provider;
  const submit = (form: FormData) => {
    void signIn(
      (form.get('token') as string).trim(),
      'That token is wrong, or has been revoked. It may also have expired.',
    );
  };
  return (
    <main className="sign-in">
      <form className="panel padded stack" action={submit}>
        <img src="/icon.svg" alt="" />
        <h1>Sign in to Belay</h1>
        {problem && (
          <div role="alert">
            <Note tone="bad">
              <Sentence text={problem} />
            </Note>
          </div>
        )}
        {provider && (
          <button type="button" className="primary" disabled={busy} onClick={() => void signInWithProvider()}>
            Continue with {provider}
          </button>
        )}
        <p className="muted">
          {provider ? 'Or run' : 'Run'} <code>belay web</code> for a link that signs you in, or paste a token.
        </p>
        <label className="field">
          Token
          <input name="token" type="password" autoComplete="off" required autoFocus />
        </label>
        <button className={provider ? undefined : 'primary'} disabled={busy}>
          {busy ? 'Signing in…' : 'Sign in'}
        </button>
      </form>
    </main>
  );
}
