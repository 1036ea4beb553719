import { coverageInWords } from '../../reasons.js';
import type { AgentView } from './views.js';

export interface CoverageDescription {
  /** A few words for a list. */
  readonly label: string;
  readonly sentence: string;
  /** It is a known agent, and can run tools without Belay's knowledge. */
  readonly isGap: boolean;
}

const LABELS = { actions: 'all actions', prompts: 'prompts only', screen: 'screen only' };

/** What Belay sees of an agent. Undefined until its process has started. */
export function describeCoverage({
  status,
  adapter,
  coverage,
  awaitsGate,
}: AgentView): CoverageDescription | undefined {
  if (['queued', 'not_run', 'starting', 'failed'].includes(status)) return undefined;
  if (awaitsGate) {
    const sentence = "Belay's hook is set up, and the agent has not run it yet.";
    return { label: 'awaiting hook', sentence, isGap: false };
  }
  const label = Object.hasOwn(LABELS, coverage) ? LABELS[coverage] : 'unknown';
  return { label, sentence: coverageInWords(coverage), isGap: coverage !== 'actions' && adapter !== 'generic' };
}
