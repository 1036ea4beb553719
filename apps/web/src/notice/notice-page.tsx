import { useEffect, useRef, useState } from 'react';
import type { NoticePrompt } from '#contracts/api/http';
import { warningsOf } from '#domain/projections/views/warnings';
import type { Choice } from '#domain/question';
import { isGuardrailReason, whyAsked } from '#domain/reasons';
import { ASKS } from '../queue/prompt-words.js';
import { Subject } from '../queue/subject.js';
import { useSteady } from '../queue/use-steady.js';
import { asFailure, request } from '../server/api.js';
import { DateTime, Sentence } from '../ui/format.js';
import { Icon } from '../ui/icon.js';
import { Badge, Note, type Tone } from '../ui/note.js';
import { hrefs } from '../ui/routes.js';

const CHOICES = {
  allow: { verb: 'Allow', done: 'Allowed.', icon: 'check' },
  deny: { verb: 'Deny', done: 'Denied.', icon: 'cross' },
} as const;
const NO_REPLY = 'No reply came, so it is not known whether your answer arrived. It was not sent again.';
const NO_TOKEN = { bearer: '' };

interface Outcome {
  readonly tone: Tone;
  readonly text: string;
}

/** One prompt, for whoever has the link in its notice. Opening the page answers nothing. */
export function NoticePage({ promptId, pass }: { promptId: string; pass: string }) {
  const [notice, setNotice] = useState<NoticePrompt>();
  const [outcome, setOutcome] = useState<Outcome>();
  useEffect(() => {
    request('POST /api/notice/prompt', { body: { pass } }, NO_TOKEN).then(setNotice, (error: unknown) =>
      setOutcome({ tone: 'warn', text: asFailure(error).message }),
    );
  }, [pass]);

  const answer = (decision: Choice) =>
    request('POST /api/notice/answer', { body: { pass, decision } }, NO_TOKEN).then(
      () => setOutcome({ tone: 'good', text: CHOICES[decision].done }),
      (error: unknown) => {
        const { code, message } = asFailure(error);
        setOutcome({ tone: 'bad', text: code === 'no_reply' ? NO_REPLY : message });
      },
    );

  return (
    <main className="notice stack">
      <title>Answer a prompt · Belay</title>
      <div className="row">
        <img src="/icon.svg" alt="" />
        <h1>Answer a prompt</h1>
      </div>
      {notice && <Card notice={notice} onAnswer={outcome ? undefined : answer} />}
      <div role="status">
        {outcome && (
          <Note tone={outcome.tone}>
            <Sentence text={outcome.text} />
          </Note>
        )}
        {!outcome && !notice && <p className="loading">Loading…</p>}
      </div>
      <p className="muted small">
        {notice && !outcome && (
          <>
            This link answers once, until <DateTime at={notice.expiresAt} />. The journal will name the notice to{' '}
            <bdi>{notice.webhook}</bdi>, and not you.{' '}
          </>
        )}
        <a href={hrefs.prompt(promptId)}>Open Belay under your own name</a>
      </p>
    </main>
  );
}

function Card({ notice, onAnswer }: { notice: NoticePrompt; onAnswer: ((decision: Choice) => unknown) | undefined }) {
  const { prompt, project, decisions } = notice;
  const guarded = isGuardrailReason(prompt.evaluation.reason);
  return (
    <article className="prompt panel">
      <div className="question">
        <div>
          <div className="row spread">
            <h2>
              <bdi>{prompt.agentId}</bdi> <span>{ASKS[prompt.kind]}</span>
            </h2>
            {prompt.risk === 'high' && <Badge tone="bad">High risk</Badge>}
          </div>
          <p className="muted small">
            Run {prompt.runId} {project && 'in'} <bdi>{project}</bdi>
          </p>
        </div>
        <Subject question={prompt} />
        <p className={`why ${guarded ? 'guarded' : ''}`}>
          <Icon name={guarded ? 'warning' : 'info'} />
          <span>{whyAsked(prompt.evaluation)}</span>
        </p>
        {warningsOf(prompt).map((warning) => (
          <Note key={warning} tone="warn">
            {warning}
          </Note>
        ))}
        {prompt.cut && <Note tone="bad">This is cut short here. To read all of it and allow it, open Belay.</Note>}
      </div>
      {onAnswer && <Choices decisions={decisions} onAnswer={onAnswer} />}
    </article>
  );
}

/** Locked for a moment, so that a second tap on the notice cannot land on a button. */
function Choices({ decisions, onAnswer }: { decisions: readonly Choice[]; onAnswer: (decision: Choice) => unknown }) {
  const box = useRef<HTMLDivElement>(null);
  const [sent, setSent] = useState(false);
  const open = useSteady(box) && !sent;
  const choose = (decision: Choice) => {
    if (!open) return;
    setSent(true);
    onAnswer(decision);
  };
  return (
    <div className="choices" ref={box}>
      {decisions.map((choice) => (
        <button key={choice} className={choice} aria-disabled={!open} onClick={() => choose(choice)}>
          <Icon name={CHOICES[choice].icon} />
          {CHOICES[choice].verb}
        </button>
      ))}
    </div>
  );
}
