import { type KeyboardEvent, type RefObject, type SubmitEvent, useRef, useState } from 'react';
import type { Choice, ShownQuestion } from '#domain/question';
import type { PromptView } from '#domain/projections/views/views';
import { type AnswerKind, offeredAnswers, readingRefusal } from '#domain/run/prompts/answerable';
import { paths } from '../ui/routes.js';
import { useOverview } from '../server/live.js';
import { useCommand } from '../server/use-command.js';
import { toast } from '../ui/toasts.js';
import { Icon } from '../ui/icon.js';
import { KEYS, useAnswerKeys } from './use-answer-keys.js';
import { useSteady } from './use-steady.js';

const WORDS = {
  allow: { verb: 'Allow', done: 'Allowed', icon: 'check' },
  deny: { verb: 'Deny', done: 'Denied', icon: 'cross' },
} as const;

interface AnswersProps {
  prompt: PromptView;
  /** The whole request, which the card shows once it is fetched. */
  inFull: ShownQuestion | undefined;
  card: RefObject<HTMLElement | null>;
}

export function Answers({ prompt, inFull, card }: AnswersProps) {
  const { id, agentId, kind, status, decisions, takesText } = prompt;
  const command = useCommand();
  const [answered, setAnswered] = useState(false);
  const place = useRef<HTMLDivElement>(null);
  const steady = useSteady(place);
  const supervised = useOverview()?.unavailable.includes('supervisor') === false;
  const delivering = command.locked || answered || status === 'delivering';
  const open = steady && supervised && !delivering;
  const reading = { inFull, wasSeenWhole: inFull !== undefined };
  const takes = (wanted: AnswerKind) =>
    open && offeredAnswers(prompt).includes(wanted) && !readingRefusal(wanted, reading);

  const answer = async (body: object, done: string) => {
    if (!(await command.send(`Your answer to ${agentId}`, `${paths.prompt(id)}/answer`, body))) return;
    setAnswered(true);
    toast({ tone: 'good', title: `${done}: ${agentId}` });
  };
  const choose = (decision: Choice) => {
    if (takes(decision)) void answer({ decision }, WORDS[decision].done);
  };
  const keysArmed = useAnswerKeys(card, choose);

  return (
    <div className="answers" ref={place} onKeyDown={dropHeldEnter}>
      {decisions.length > 0 && (
        <div className="choices">
          {decisions.map((choice) => (
            // A button that was really disabled would drop the focus each time that its card moved.
            <button key={choice} className={choice} aria-disabled={!takes(choice)} onClick={() => choose(choice)}>
              <Icon name={WORDS[choice].icon} />
              {WORDS[choice].verb}
              {keysArmed && takes(choice) && <kbd aria-hidden="true">{KEYS[choice]}</kbd>}
            </button>
          ))}
        </div>
      )}
      {takesText && (
        <TypedAnswer
          secret={kind === 'credential'}
          open={takes('type')}
          onAnswer={(text) => void answer({ text }, 'Answered')}
        />
      )}
      <p className="delivering" role="status">
        {delivering && 'An answer is being written…'}
      </p>
    </div>
  );
}

/** A held Enter would press a focused button again and again, and so as soon as it is unlocked. */
function dropHeldEnter(event: KeyboardEvent): void {
  if (event.repeat && event.key === 'Enter') event.preventDefault();
}

function TypedAnswer({ secret, open, onAnswer }: { secret: boolean; open: boolean; onAnswer: (text: string) => void }) {
  // React would copy a controlled field's text into the document, as an attribute.
  const field = useRef<HTMLInputElement>(null);
  const submit = (event: SubmitEvent<HTMLFormElement>) => {
    event.preventDefault();
    if (!open || !field.current) return;
    onAnswer(field.current.value);
    event.currentTarget.reset();
  };
  return (
    <form className="inline-form" autoComplete="off" onSubmit={submit}>
      <input
        ref={field}
        type={secret ? 'password' : 'text'}
        aria-label={secret ? 'Credential' : 'Typed answer'}
        placeholder={secret ? 'Belay does not store it' : 'Type an answer'}
        autoComplete="off"
        autoCapitalize="off"
        autoCorrect="off"
        spellCheck={false}
        required
      />
      <button aria-disabled={!open}>Send</button>
    </form>
  );
}
