import type { Adapter } from '#terminal';
import { ENTER } from '#terminal/reading/keys';
import { TITLES } from './messages.js';

/** The screen of Belay's own client. It draws no dialogs, so nothing on it is ever a prompt. */
export const acpScreen: Adapter = {
  guardMs: 0,
  lineOriented: false,
  read: ({ screen: { title } }) => ({
    activity: title === TITLES.idle ? 'idle' : title === TITLES.working ? 'working' : 'unknown',
  }),
  // The client sets its first title once it reads keys, and keeps a message until the agent can take it.
  keysForLine: (text) => [{ keys: text + ENTER, ready: ({ screen }) => screen.title !== '' }],
};
