import { type SubmitEvent, useRef } from 'react';
import { signIn, signingIn } from '../server/sign-in.js';
import { Note } from '../ui/note.js';
import { useStore } from '../ui/store.js';
import { Sentence } from '../ui/format.js';

export function SignInPage() {
  const { busy, problem } = useStore(signingIn);
  const field = useRef<HTMLInputElement>(null);
  const submit = (event: SubmitEvent<HTMLFormElement>) => {
    event.preventDefault();
    void signIn(field.current?.value.trim() ?? '', 'That token is wrong, or has been revoked.');
    event.currentTarget.reset();
  };
  return (
    <main className="sign-in">
      <form className="panel padded stack" onSubmit={submit}>
        <img src="/icon.svg" alt="" />
        <div>
          <h1>Sign in to Belay</h1>
          <p className="muted">
            Run <code>belay web</code> for a link that signs you in, or paste a token.
          </p>
        </div>
        <label className="field">
          Token
          <input ref={field} type="password" autoComplete="off" required autoFocus />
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
