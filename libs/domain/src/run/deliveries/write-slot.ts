import type { RefusalCode } from '../../refusals.js';
import { keyboardOf, type SupervisedRun } from '../evolve/decision-draft.js';
import type { Session } from '../model/state.js';

/** Why a person cannot have the session's one write slot, which answers, lines and keys share. */
export function slotRefusal(supervised: SupervisedRun, session: Session): RefusalCode | undefined {
  return deliveryRefusal(session) ?? (keyboardOf(supervised, session).writing ? 'decision_in_flight' : undefined);
}

export function deliveryRefusal({ delivery }: Session): RefusalCode | undefined {
  if (!delivery) return undefined;
  return delivery.answers ? 'decision_in_flight' : 'line_in_flight';
}
