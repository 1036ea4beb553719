import { type RememberScope, scopesWithin } from '#domain/policy/remembered-rule';
import { matchPhrases } from '#domain/projections/views/describe-remembered';
import type { PromptView } from '#domain/projections/views/views';
import { useMe } from '../server/live.js';

interface RememberProps {
  proposal: NonNullable<PromptView['proposal']>;
  open: boolean;
  onRemember: (scope: RememberScope) => void;
}

/** Its buttons come into sight only together with the rules that they would add. */
export function Remember({ proposal, open, onRemember }: RememberProps) {
  const scopes = scopesWithin(useMe()?.remembers);
  if (scopes.length === 0) return null;
  return (
    <details className="remember">
      <summary>Allow and remember…</summary>
      {proposal.map(matchPhrases).map(({ verb, subject }) => (
        <p key={verb + subject}>
          From now on agents may {verb} <code>{subject}</code>
        </p>
      ))}
      <div className="scopes">
        {scopes.map((scope) => (
          <button key={scope} aria-disabled={!open} onClick={() => open && onRemember(scope)}>
            For this {scope}
          </button>
        ))}
      </div>
    </details>
  );
}
