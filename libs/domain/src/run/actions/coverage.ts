import type { Policy } from '../../policy/policy.js';
import type { DecisionDraft } from '../evolve/decision-draft.js';
import type { FactOf } from '../model/facts.js';
import type { Session } from '../model/state.js';
import { requestStop } from '../processes/processes.js';
import { hasSpendLimit } from '../usage/limits.js';

const NAMES_MAX = 10;
const STOPPED = 'The agent was stopped, because the policy sets require_gate.';
const UNMETERED = 'The agent was stopped, because its limit on tokens or cost could not be kept.';
const LATE = "The agent's hook has called in after all, so each tool call is judged from here on.";

/** Names the denies that a launch with no gate cannot enforce. */
export function deniesAtRisk({ rules, restrictions }: Policy): string[] {
  const names = [
    ...new Set([...rules, ...restrictions].filter(({ action }) => action === 'deny').map(({ name }) => name)),
  ];
  if (names.length === 0) return [];
  const more = names.length > NAMES_MAX ? ` and ${names.length - NAMES_MAX} more` : '';
  const listed = names.slice(0, NAMES_MAX).map((name) => `"${name}"`);
  return [`These denies will not hold for what the agent does without asking: ${listed.join(', ')}${more}.`];
}

export function recordGate(
  draft: DecisionDraft,
  session: Session,
  report: FactOf<'GateProved' | 'GateSilent'>,
  fact: number,
): void {
  const of = { agentId: report.agentId, process: report.process, fact };
  if (report.type === 'GateProved') {
    const warnings = session.awaitsGate ? [] : [LATE];
    return draft.add({ type: 'CoverageChanged', data: { ...of, coverage: 'actions', warnings } });
  }
  // Its hooks also name the files that hold its usage.
  const whyNeeded = session.policy.requireGate ? STOPPED : hasSpendLimit(draft.run) && UNMETERED;
  const stops = session.status === 'running' && whyNeeded;
  const warnings = [report.message, ...(stops ? [stops] : deniesAtRisk(session.policy))];
  draft.add({ type: 'CoverageChanged', data: { ...of, coverage: 'screen', warnings } });
  if (stops) requestStop(draft, session, { reason: 'gate_missing' });
}
