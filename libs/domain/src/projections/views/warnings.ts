import type { PromptView } from './views.js';

/** What a person must know before they answer. `toLook` says how to see the agent's screen. */
export function warningsOf({ subject, exact, screenDisagrees, notTakenOf }: PromptView, toLook = ''): string[] {
  return [
    subject !== null && !exact && `This may be incomplete, as it was read off the screen. ${toLook}`,
    screenDisagrees && `The agent's screen shows something else. ${toLook}`,
    notTakenOf !== null && 'This was answered once, but the dialog stayed. The first key may still be queued.',
  ].flatMap((warning) => (warning ? warning.trimEnd() : []));
}
