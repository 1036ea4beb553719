import type { Policy } from '../../policy/policy.js';
import type { DataOf } from '../model/events.js';

/** What an agent is told with a denial. */
export interface Denial {
  readonly message: string;
  /** The part of the message that a person wrote, unredacted. */
  readonly words: string | null;
}

const NO_DETOUR = 'Do not try it another way.';

export function denialOf(policy: Policy, decided: DataOf<'DecisionMade'>, words: string | undefined): Denial {
  return { message: messageOf(policy, decided, words), words: words ?? null };
}

function messageOf(policy: Policy, { by, rule, reason }: DataOf<'DecisionMade'>, words: string | undefined): string {
  if (by === 'human') {
    const denied = 'This was denied by the person who supervises you';
    // Their words may well say what to do instead.
    return words === undefined ? `${denied}. ${NO_DETOUR}` : `${denied}, who says: ${words}`;
  }
  if (reason === 'unanswered') return `This was denied, because nobody answered in time. ${NO_DETOUR}`;
  if (reason === 'private_address')
    return `This was denied, because it is a private address that no \`hosts\` rule of the policy names. ${NO_DETOUR}`;
  if (rule === null) return `This was denied, because no rule of the policy allows it. ${NO_DETOUR}`;
  const why = [...policy.rules, ...policy.restrictions].find(({ name, action }) => name === rule && action === 'deny');
  const denied = `This was denied by the policy's rule "${rule}"`;
  return why?.reason === undefined ? `${denied}. ${NO_DETOUR}` : `${denied}: ${why.reason}`;
}
