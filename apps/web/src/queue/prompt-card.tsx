import { useEffect, useId, useRef } from 'react';
import type { AgentView, PromptView } from '#domain/projections/views/views';
import { readingRefusalInWords, warningsOf } from '#domain/projections/views/warnings';
import { isGuardrailReason, whyAsked } from '#domain/reasons';
import { useMayAct, useMe } from '../server/live.js';
import { useFetched } from '../server/use-fetched.js';
import { Elapsed } from '../ui/format.js';
import { Icon } from '../ui/icon.js';
import { Badge, Note } from '../ui/note.js';
import { hrefs } from '../ui/routes.js';
import { ScreenText } from '../ui/screen-text.js';
import { Answers } from './answers.js';
import { OptionList } from './menu-options.js';
import { ASKS, whyUnanswerable } from './prompt-words.js';
import { Subject } from './subject.js';

/** An agent's callback can report a prompt before its dialog is drawn, so the screen is fetched a second time. */
const REFETCH_AFTER_MS = 1500;

interface PromptCardProps {
  prompt: PromptView;
  agent: AgentView | undefined;
  /** The page's address names this prompt. */
  linked?: boolean;
  /** The live terminal is on the same page. */
  besideTerminal?: boolean;
}

export function PromptCard({ prompt, agent, linked = false, besideTerminal = false }: PromptCardProps) {
  const { id, runId, agentId, kind, risk, evaluation, status, detectedAt } = prompt;
  const card = useRef<HTMLElement>(null);
  const titleId = useId();
  const mayAct = useMayAct();
  const leadsToTerminal = useMe()?.seesTerminals === true && !besideTerminal;
  const showsScreen = leadsToTerminal && kind !== 'credential' && !prompt.held;
  const { value: full, failure, reload } = useFetched('/api/prompts/{id}', { id }, status);
  const unanswerable = whyUnanswerable(prompt) ?? (mayAct ? undefined : 'This token may only watch.');
  const cut = full?.cut === true;
  const guarded = isGuardrailReason(evaluation.reason);
  const terminal = hrefs.agent(prompt);

  useEffect(() => {
    const timer = setTimeout(reload, REFETCH_AFTER_MS);
    return () => clearTimeout(timer);
  }, [reload]);
  useEffect(() => {
    if (linked) card.current?.scrollIntoView({ block: 'center' });
  }, [linked]);

  return (
    <article
      ref={card}
      className={`prompt panel ${showsScreen ? 'with-screen' : ''} ${linked ? 'linked' : ''}`}
      tabIndex={-1}
      aria-labelledby={titleId}
      data-terminal={terminal}
    >
      <div className="question">
        <div>
          <div className="row spread">
            <h2 id={titleId}>
              <bdi>{agent?.name ?? agentId}</bdi> <span>{ASKS[kind]}</span>
            </h2>
            {risk === 'high' && <Badge tone="bad">High risk</Badge>}
          </div>
          <p className="muted small one-line">
            Waiting <Elapsed at={detectedAt} /> · run <a href={hrefs.run(runId)}>{runId}</a>
            {leadsToTerminal && !showsScreen && (
              <>
                {' '}
                · <a href={terminal}>terminal</a>
              </>
            )}
            {agent?.cwd && ` · ${agent.cwd}`}
          </p>
        </div>
        {kind !== 'credential' && <Subject question={full ?? prompt} />}
        <p className={`why ${guarded ? 'guarded' : ''}`}>
          <Icon name={guarded ? 'warning' : 'info'} />
          <span>{whyAsked(evaluation)}</span>
        </p>
        {warningsOf(prompt).map((warning) => (
          <Note key={warning} tone="warn">
            {warning}
          </Note>
        ))}
        {cut && <Note tone="bad">{readingRefusalInWords('cut_short', prompt)}</Note>}
        {!full && failure && failure.code !== 'decision_stale' && (
          <Note tone="bad" action={<button onClick={reload}>Try again</button>}>
            The whole request could not be fetched, so it cannot be allowed yet.
          </Note>
        )}
      </div>
      {showsScreen && (
        <ScreenText
          caption="Screen"
          text={full?.screen ?? (full ? 'The screen is not available.' : '')}
          link={<a href={terminal}>Open terminal</a>}
        />
      )}
      {unanswerable ? (
        <div className="answers">
          {prompt.menu && <OptionList menu={prompt.menu} />}
          <Note icon="lock">{unanswerable}</Note>
        </div>
      ) : (
        <Answers prompt={prompt} inFull={full} card={card} />
      )}
    </article>
  );
}
