import { signIn, signingIn } from '../server/sign-in.js';
import { Sentence } from '../ui/format.js';
import { Note } from '../ui/note.js';
import { useStore } from '../ui/store.js';

export function SignInPage() {
  const { busy, problem } = useStore(signingIn);
  const submit = (form: FormData) => {
    void signIn((form.get('token') as string).trim(), 'That token is wrong, or has been revoked.');
  };
  return (
    <main className="sign-in">
      <form className="panel padded stack" action={submit}>
        <img src="/icon.svg" alt="" />
        <div>
          <h1>Sign in to Belay</h1>
          <p className="muted">
            Run <code>belay web</code> for a link that signs you in, or paste a token.
          </p>
        </div>
        <label className="field">
          Token
          <input name="token" type="password" autoComplete="off" required autoFocus />
        </label>
        {problem && (
          <div role="alert">
            <Note tone="bad">
              <Sentence text={problem} />
            </Note>
          </div>
        )}
        <button className="primary" disabled={busy}>
          {busy ? 'Signing in…' : 'Sign in'}
        </button>
      </form>
    </main>
  );
}
