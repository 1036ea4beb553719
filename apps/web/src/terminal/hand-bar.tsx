import type { HandMessage } from '#contracts/api/socket';
import type { AgentView } from '#domain/projections/views/views';
import { Note } from '../ui/note.js';
import type { Attachment } from './attachment.js';

interface HandBarProps {
  agent: AgentView;
  attachment: Attachment;
  connection: string;
}

/** Shows who has the hand, which is the sole right to type, with buttons to take, request or release it. */
export function HandBar({ agent: { hand, holder, handRequest }, attachment, connection }: HandBarProps) {
  // Keyed, so that a press which began on one action cannot end on the one that took its place. Nor does the second
  // half of a double click count, which would give back the hand that the first half took.
  const button = (text: string, action: HandMessage['action'], to?: string) => (
    <button key={`${action} ${to ?? ''}`} onClick={({ detail }) => detail < 2 && attachment.hand(action, to)}>
      {text}
    </button>
  );

  if (!hand || (hand.connection === connection && hand.mode === 'chat')) {
    return (
      <Note icon="hand" action={button('Take the hand', 'take')}>
        Type at any time. Take the hand to lock others out and stop the policy answering.
      </Note>
    );
  }
  if (hand.connection !== connection) {
    const asked = handRequest?.connection === connection;
    const action = asked ? button('Withdraw', 'release') : !handRequest && button('Ask for the hand', 'request');
    return (
      <Note icon="lock" tone="warn" action={action}>
        <strong>{holder} has the hand.</strong>{' '}
        {handRequest ? `${asked ? 'You have' : `${handRequest.name} has`} asked for it.` : 'Nobody else can type.'}
      </Note>
    );
  }
  if (handRequest) {
    const answers = [button('Grant', 'grant', handRequest.connection), button('Decline', 'decline')];
    return (
      <Note icon="hand" tone="warn" action={answers}>
        <strong>{handRequest.name} asks for the hand.</strong> Only its holder can type.
      </Note>
    );
  }
  const fit = (
    <button key="fit" onClick={() => attachment.fitToWindow()}>
      Fit to my window
    </button>
  );
  return (
    <Note icon="hand" tone="good" action={[fit, button('Release', 'release')]}>
      <strong>You have the hand.</strong> Only you can type, and the policy answers nothing.
    </Note>
  );
}
