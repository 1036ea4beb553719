import type { DecisionDraft } from '../evolve/decision-draft.js';
import { recordPromptChecked } from '../prompts/gate-hooks.js';
import type { CommandOf } from '../model/commands.js';
import type { Fact, FactOf } from '../model/facts.js';
import { sessionOf } from '../model/state.js';
import { requestStop } from './processes.js';

const REFUSED = "The runner's report of this was refused.";

/** Journals the gap. Where the run would wait for the lost fact for ever, returns one that claims nothing in its place. */
export function recordRefusedFact(
  draft: DecisionDraft,
  { factType, code, about }: FactOf<'Refused'>,
  fact: number,
): Fact | undefined {
  draft.add({ type: 'FactRefused', data: { factType, code, about: about?.agentId ?? null, fact } });
  const { claim } = draft.run.hooks;
  if (factType === 'HookRan' && claim)
    return { type: factType, number: claim.number, result: { outcome: 'unknown', exitCode: null, output: '' } };
  if (factType === 'WorkCommitted') return { type: factType, branch: null, problem: REFUSED };
  const session = about && sessionOf(draft.run, about.agentId);
  if (!session || session.process !== about.process) return undefined;
  switch (factType) {
    case 'Started':
      if (session.status === 'starting') requestStop(draft, session, { reason: 'stop', fact });
      return undefined;
    case 'PromptChecked':
      // Which prompt it was about is lost too, so all that wait for the hooks go to a person.
      for (const { id: promptId } of session.prompts)
        recordPromptChecked(draft, session, { promptId, hooks: { passed: [], veto: null } }, fact);
      return undefined;
    case 'Exited':
      return { ...about, type: factType, exitCode: null, signal: null, signalled: session.status === 'stopping' };
    case 'NotStarted':
    case 'GateSilent':
      return { ...about, type: factType, message: REFUSED };
    case 'OutputKept':
      return { ...about, type: factType, chars: null, problem: REFUSED };
    default:
      return undefined;
  }
}

export function recordLaunchRefused(
  draft: DecisionDraft,
  { agentId, process }: CommandOf<'RecordLaunchRefused'>,
): void {
  const session = sessionOf(draft.run, agentId);
  if (session?.process !== process || session.status !== 'starting') return;
  const message = 'The runner does not understand the order to launch this agent. Upgrade Belay on its machine.';
  draft.add({ type: 'LaunchFailed', data: { agentId, process, message } });
}
