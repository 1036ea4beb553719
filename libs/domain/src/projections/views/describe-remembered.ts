import type { Match } from '../../policy/policy.js';
import type { RememberedRule } from '../../policy/remembered-rule.js';
import { displayLine } from '../../redaction/display.js';

/** What a proposed or remembered rule allows: a phrase of Belay's, and the text that the agent gave. */
export function matchPhrases({ commands, paths, hosts, tools, questions, kinds, sandboxed }: Match) {
  const [kind] = kinds ?? [];
  const phrases: [string, readonly string[] | undefined][] = [
    ['run exactly', commands],
    [kind === 'read' ? 'read' : 'make any change to', paths],
    [kind === 'network' ? 'connect to' : 'fetch any page from', hosts],
    ['make any call to', tools],
    ['get a yes to', questions],
  ];
  const [verb, values = []] = phrases.find(([, given]) => given) ?? ['do'];
  return { verb: sandboxed ? `${verb} (if confined)` : verb, subject: displayLine(values.join(', '), Infinity) };
}

export function matchInWords(match: Match): string {
  const { verb, subject } = matchPhrases(match);
  return `${verb}: ${subject}`;
}

export function scopeInWords({ project, runId }: Pick<RememberedRule, 'project' | 'runId'>): string {
  return project ? `the project ${displayLine(project.root, Infinity)}` : `run ${runId}`;
}
