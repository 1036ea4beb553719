import { useEffect, useId, useRef, useState } from 'react';
import type { AgentView, PromptView } from '#domain/projections/views/views';
import { readingRefusalInWords, warningsOf } from '#domain/projections/views/warnings';
import { isGuardrailReason, whyAsked } from '#domain/reasons';
import { useMayAct, useMe } from '../server/live.js';
import { useFetched } from '../server/use-fetched.js';
import { Elapsed, Folder } from '../ui/format.js';
import { Icon } from '../ui/icon.js';
import { Badge, Note } from '../ui/note.js';
import { hrefs } from '../ui/routes.js';
import { ScreenText } from '../ui/screen-text.js';
import { Answers } from './answers.js';
import { Changes } from './changes.js';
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
  /** The screen is left out until it is asked for. */
  compact?: boolean;
}

export function PromptCard({
  prompt,
  agent,
  linked = false,
  besideTerminal = false,
  compact = false,
}: PromptCardProps) {
  const { id, runId, agentId, kind, risk, evaluation, status, detectedAt } = prompt;
  const card = useRef<HTMLElement>(null);
  const titleId = useId();
  const mayAct = useMayAct();
  const leadsToTerminal = useMe()?.seesTerminals === true && !besideTerminal;
  const [wantsScreen, setWantsScreen] = useState(false);
  const { value: full, failure, reload } = useFetched('/api/prompts/{id}', { id }, status);
  const hasScreen = leadsToTerminal && kind !== 'credential' && !prompt.held;
  const needsScreen = !prompt.exact || prompt.screenDisagrees || kind === 'other';
  const showsScreen =
    hasScreen && (wantsScreen || linked || (full?.changes ? prompt.screenDisagrees : needsScreen || !compact));
  const name = agent?.name ?? agentId;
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
      data-id={id}
      data-terminal={terminal}
    >
      <div className="question">
        <div>
          <div className="row spread">
            <h2 id={titleId}>
              <bdi>{name}</bdi> <span>{ASKS[kind]}</span>
            </h2>
            {risk === 'high' && <Badge tone="bad">High risk</Badge>}
          </div>
          <p className="muted small">
            Waiting <Elapsed at={detectedAt} /> · run <a href={hrefs.run(runId)}>{runId}</a>
            {leadsToTerminal && !showsScreen && (
              <>
                {' '}
                · <a href={terminal}>terminal</a>
              </>
            )}
            {hasScreen && !showsScreen && (
              <>
                {' '}
                ·{' '}
                <button className="link" onClick={() => setWantsScreen(true)}>
                  show screen
                </button>
              </>
            )}
            {!besideTerminal && agent?.cwd && <Folder path={agent.cwd} />}
          </p>
        </div>
        {kind !== 'credential' && <Subject question={full ?? prompt} />}
        {full?.asks && <Subject question={{ summary: full.asks, subject: null, toolCall: null }} />}
        {full?.changes && <Changes changes={full.changes} />}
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
        <Answers prompt={prompt} name={name} inFull={full} card={card} />
      )}
    </article>
  );
}
