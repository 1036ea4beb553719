import { type KeyboardEvent, type RefObject, type SubmitEvent, useRef, useState } from 'react';
import type { AnswerBody, PromptInFull } from '#contracts/api/http';
import { countedInWords } from '#domain/projections/views/describe-approvals';
import type { PromptView } from '#domain/projections/views/views';
import type { Choice } from '#domain/question';
import { type AnswerKind, offeredAnswers, readingRefusal } from '#domain/run/prompts/answerable';
import { useOverview } from '../server/live.js';
import { useCommand } from '../server/use-command.js';
import { Icon } from '../ui/icon.js';
import { toast } from '../ui/toasts.js';
import { MenuForm } from './menu-options.js';
import { Remember } from './remember.js';
import { KEYS, useAnswerKeys } from './use-answer-keys.js';
import { useSteady } from './use-steady.js';

const WORDS = {
  allow: { verb: 'Allow', done: 'Allowed', icon: 'check' },
  deny: { verb: 'Deny', done: 'Denied', icon: 'cross' },
} as const;

interface AnswersProps {
  prompt: PromptView;
  /** The agent's, as the card has it. */
  name: string;
  /** The whole request, which the card shows once it is fetched. */
  inFull: PromptInFull | undefined;
  card: RefObject<HTMLElement | null>;
}

export function Answers({ prompt, name, inFull, card }: AnswersProps) {
  const { id, kind, status, decisions, takesText, takesOptions, menu } = prompt;
  const command = useCommand();
  const [answered, setAnswered] = useState(false);
  const box = useRef<HTMLDivElement>(null);
  const reason = useRef<HTMLInputElement>(null);
  const steady = useSteady(box);
  const supervised = useOverview()?.unavailable.includes('supervisor') === false;
  const delivering = command.locked || answered || status === 'delivering';
  const open = steady && supervised && !delivering;
  const reading = { inFull, wasSeenWhole: inFull !== undefined };
  const accepts = (wanted: AnswerKind) =>
    open && offeredAnswers(prompt).includes(wanted) && !readingRefusal(wanted, reading);

  const answer = async (given: AnswerBody, done: string) => {
    const body = { ...given, receipt: inFull?.receipt };
    const receipt = await command.send(`Your answer to ${name}`, '/api/prompts/{id}/answer', { id, body });
    if (!receipt) return;
    const { approvalsMissing } = receipt;
    setAnswered(!approvalsMissing);
    if (approvalsMissing) toast({ tone: 'plain', title: name, text: countedInWords(approvalsMissing) });
    else toast({ tone: 'good', title: `${done}: ${name}` });
  };
  const choose = (decision: Choice) => {
    const words = decision === 'deny' && reason.current?.value.trim();
    if (accepts(decision)) void answer({ decision, ...(words && { reason: words }) }, WORDS[decision].done);
  };
  const denyWithReason = (event: SubmitEvent) => {
    event.preventDefault();
    choose('deny');
  };
  const keysArmed = useAnswerKeys(card, choose);

  return (
    <div className="answers" ref={box} onKeyDown={dropHeldEnter}>
      {decisions.length > 0 && (
        <div className="choices">
          {decisions.map((choice) => (
            // `disabled` would drop the focus each time the card moves and its buttons lock.
            <button key={choice} className={choice} aria-disabled={!accepts(choice)} onClick={() => choose(choice)}>
              <Icon name={WORDS[choice].icon} />
              {WORDS[choice].verb}
              {keysArmed && accepts(choice) && <kbd aria-hidden="true">{KEYS[choice]}</kbd>}
            </button>
          ))}
        </div>
      )}
      {menu && takesOptions && decisions.length === 0 && (
        <MenuForm menu={menu} open={accepts('choose')} onChoose={(options) => void answer({ options }, 'Answered')} />
      )}
      {decisions.includes('deny') && !menu && kind !== 'credential' && !takesText && (
        <form className="inline-form" autoComplete="off" onSubmit={denyWithReason}>
          <input ref={reason} aria-label="Reason for a denial" placeholder="If you deny: tell the agent why" required />
        </form>
      )}
      {takesText && (
        <TypedAnswer
          secret={kind === 'credential'}
          open={accepts('type')}
          onAnswer={(text) => void answer({ text }, 'Answered')}
        />
      )}
      {takesText && decisions.length === 0 && kind !== 'credential' && (
        <div className="choices">
          <button
            aria-disabled={!accepts('type')}
            onClick={() => accepts('type') && void answer({ enter: true }, 'Answered')}
          >
            Press only Enter
          </button>
        </div>
      )}
      {prompt.proposal && (
        <Remember
          proposal={prompt.proposal}
          open={accepts('allow')}
          onRemember={(remember) =>
            void answer({ decision: 'allow', remember }, `Allowed, and remembered for the ${remember}`)
          }
        />
      )}
      <p className="delivering" role="status">
        {delivering && 'An answer is being written…'}
      </p>
    </div>
  );
}

/** A held Enter repeats, and would press a focused button the moment that it unlocks. */
function dropHeldEnter(event: KeyboardEvent): void {
  if (event.repeat && event.key === 'Enter') event.preventDefault();
}

function TypedAnswer({ secret, open, onAnswer }: { secret: boolean; open: boolean; onAnswer: (text: string) => void }) {
  // Uncontrolled, because React copies a controlled field's text, here perhaps a secret, into an HTML attribute.
  const field = useRef<HTMLInputElement>(null);
  const submit = (event: SubmitEvent<HTMLFormElement>) => {
    event.preventDefault();
    if (!open || !field.current) return;
    onAnswer(field.current.value);
    // Other text stays, in case the answer is refused.
    if (secret) event.currentTarget.reset();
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
