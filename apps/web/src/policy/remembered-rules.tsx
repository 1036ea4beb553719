import { matchPhrases, scopeInWords } from '#domain/projections/views/describe-remembered';
import { Loaded } from '../page/page.js';
import { useMayAct, useOverview } from '../server/live.js';
import { useCommand } from '../server/use-command.js';
import { useFetched } from '../server/use-fetched.js';
import { ConfirmButton } from '../ui/dialog.js';
import { DateTime } from '../ui/format.js';
import { hrefs } from '../ui/routes.js';
import { Section } from '../ui/section.js';

export function RememberedRules() {
  // A rule comes with an answer, and may go with its run.
  const { runs = [], prompts = [] } = useOverview() ?? {};
  const fetched = useFetched(
    '/api/policy/remembered',
    {},
    [...runs.map(({ runId }) => runId), ...prompts.map(({ id }) => id)].join(),
  );
  const { locked, send } = useCommand();
  const mayAct = useMayAct();
  const forget = (id: string) =>
    send('Forget the rule', '/api/policy/remembered/{id}/forget', { id }).then(fetched.reload);
  return (
    <Section
      title="Remembered"
      aside={<p className="muted small">These never outrank a deny, an ask rule or a guardrail.</p>}
    >
      <Loaded from={fetched}>
        {(rules) =>
          rules.length === 0 ? (
            <p className="muted">Nothing is remembered. A prompt's card offers that when you allow it.</p>
          ) : (
            <ul className="panel list" aria-label="Remembered rules">
              {rules.map((rule) => {
                const { verb, subject } = matchPhrases(rule.match);
                return (
                  <li key={rule.id} className="rule">
                    <div className="grow">
                      <p>
                        Agents may {verb} <code>{subject}</code>
                      </p>
                      <p className="muted small">
                        For {scopeInWords(rule)}, by <a href={hrefs.run(rule.runId)}>{rule.by}</a>,{' '}
                        <DateTime at={rule.at} />
                      </p>
                    </div>
                    {mayAct && (
                      <ConfirmButton
                        question="Forget this rule?"
                        consequence={`A person will again be asked before an agent may ${verb} ${subject}`}
                        verb="Forget"
                        disabled={locked}
                        onConfirm={() => void forget(rule.id)}
                      >
                        Forget
                      </ConfirmButton>
                    )}
                  </li>
                );
              })}
            </ul>
          )
        }
      </Loaded>
    </Section>
  );
}
