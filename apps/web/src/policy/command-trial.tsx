import { type SubmitEvent, useState } from 'react';
import { RUNS_UNASKED } from '#domain/trials/caveats';
import type { CheckedCommand } from '#domain/trials/check-command';
import { asFailure, request } from '../server/api.js';
import { Sentence } from '../ui/format.js';
import { Note } from '../ui/note.js';
import type { AgentAddress } from '../ui/routes.js';
import { Section } from '../ui/section.js';
import { Parts, VerdictLine } from './verdict.js';

const AS_TYPED = { autoCapitalize: 'off', autoCorrect: 'off', spellCheck: false } as const;

/** Judges a command as for one agent, or else by the server's config. */
export function CommandTrial({ agent }: { agent: AgentAddress | undefined }) {
  const [command, setCommand] = useState('');
  const [cwd, setCwd] = useState('');
  const [outcome, setOutcome] = useState<{ asked: string; checked?: CheckedCommand; problem?: string }>();
  const asked = JSON.stringify([command, cwd]);
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    const checking = agent
      ? request('POST /api/runs/{run}/agents/{agent}/policy/check', {
          run: agent.runId,
          agent: agent.agentId,
          body: { command },
        })
      : request('POST /api/policy/check', { body: { command, cwd: cwd.trim() || undefined } });
    checking.then(
      (checked) => setOutcome({ asked, checked }),
      (error: unknown) => setOutcome({ asked, problem: asFailure(error).message }),
    );
  };
  const { checked, problem } = outcome?.asked === asked ? outcome : {};
  return (
    <Section
      title="Try a command"
      aside={<p className="muted small">Nothing is run. Remembered rules count too.</p>}
      panel
    >
      <form className="trial row" autoComplete="off" onSubmit={submit}>
        <textarea
          className="mono"
          aria-label="Command"
          placeholder="npm test && git push"
          rows={command.split('\n', 10).length}
          value={command}
          onChange={({ target }) => setCommand(target.value)}
          onKeyDown={(event) => {
            if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return;
            event.preventDefault();
            event.currentTarget.form?.requestSubmit();
          }}
          required
          {...AS_TYPED}
        />
        {!agent && (
          <input
            aria-label="Folder"
            placeholder="Folder, if not the server's own"
            value={cwd}
            onChange={({ target }) => setCwd(target.value)}
            {...AS_TYPED}
          />
        )}
        <button>Try</button>
      </form>
      <div className="stack tight" role="status" aria-label="Verdict">
        {problem && (
          <Note tone="bad">
            <Sentence text={problem} />
          </Note>
        )}
        {checked && (
          <>
            <VerdictLine verdict={checked} />
            <Parts judgement={checked} />
            {checked.runsUnasked && checked.action !== 'allow' && (
              <p className="muted">
                <Sentence text={RUNS_UNASKED} />
              </p>
            )}
          </>
        )}
      </div>
    </Section>
  );
}
