import { posix } from 'node:path';
import type { Choice, Question, ResolvedPaths } from '../question.js';
import { asPatternWord } from './command-pattern.js';
import { hostOf } from './hosts.js';
import { judge } from './judge.js';
import { partsOf, stepsOf, type Part } from './parts.js';
import { realPath } from './path-glob.js';
import type { Match, Policy } from './policy.js';

const APPROVALS_MIN = 2;

/** A past prompt, set up to be judged again. */
export interface BacktestCase {
  readonly prompt: {
    readonly agentId: string;
    readonly sandboxed?: boolean;
    readonly question: Question;
    readonly shown: string;
    readonly redacted: boolean;
    readonly personChose: Choice | null;
  };
  readonly policy: Policy;
  readonly resolved: ResolvedPaths;
}

export interface Suggestion {
  /** For an allow rule, to be added after the policy's own rules. */
  readonly match: Match;
  readonly approvals: number;
  readonly example: string;
}

/** Rules that would have spared people a repeated approval, and would have allowed nothing that a person denied. */
export function suggestRules(cases: readonly BacktestCase[]): Suggestion[] {
  const candidates = new Map<string, { match: Match; approved: BacktestCase[] }>();
  for (const pastCase of cases.filter(({ prompt }) => prompt.personChose === 'allow' && !prompt.redacted)) {
    for (const match of matchesFor(pastCase)) {
      const key = JSON.stringify(match);
      const candidate = candidates.get(key) ?? { match, approved: [] };
      candidate.approved.push(pastCase);
      candidates.set(key, candidate);
    }
  }

  const denied = cases.filter(({ prompt }) => prompt.personChose === 'deny');
  const covered = new Set<BacktestCase>();
  // The sort is stable, so of two rules that do as much, the narrower is taken.
  const repeated = [...candidates.values()].filter(({ approved }) => approved.length >= APPROVALS_MIN);
  return repeated
    .sort((a, b) => b.approved.length - a.approved.length)
    .flatMap(({ match, approved }) => {
      const allows = wouldAllow(match);
      const spared = approved.filter((pastCase) => !covered.has(pastCase) && allows(pastCase));
      if (spared.length < APPROVALS_MIN || denied.some(allows)) return [];
      for (const pastCase of spared) covered.add(pastCase);
      return [{ match, approvals: spared.length, example: spared[0]?.prompt.shown ?? '' }];
    });
}

function wouldAllow(match: Match): (pastCase: BacktestCase) => boolean {
  const extended = new Map<Policy, Policy>();
  return ({ prompt, policy, resolved }) => {
    const withRule = extended.get(policy) ?? {
      ...policy,
      dryRun: false,
      rules: [...policy.rules, { name: 'suggested', match, action: 'allow' }],
    };
    extended.set(policy, withRule);
    return (
      judge(withRule, prompt.question, { ...resolved, agentId: prompt.agentId, sandboxed: prompt.sandboxed }).action ===
      'allow'
    );
  };
}

/** For the parts that are still asked about: a rule that names them exactly, and for commands a wider one. */
function matchesFor({ prompt: { question, agentId, sandboxed }, policy, resolved }: BacktestCase): Match[] {
  const verdicts = judge(policy, question, { ...resolved, agentId, sandboxed }).parts;
  const asked = new Set(verdicts.filter(({ action }) => action === 'ask').map(({ text }) => text));
  const parts = partsOf(question, stepsOf(question)).filter(({ text, guessed }) => asked.has(text) && !guessed);
  // A `*` in the subject would turn into a wildcard.
  if (parts.length === 0 || parts.some(({ text }) => text.includes('*'))) return [];
  const each = (pattern: (part: Part) => string) => [...new Set(parts.map(pattern))].sort();

  switch (question.kind) {
    case 'command': {
      const [exact, wider] = [each((part) => patternOf(part, false)), each((part) => patternOf(part, true))];
      return [{ commands: exact }, ...(String(wider) === String(exact) ? [] : [{ commands: wider }])];
    }
    case 'read':
    case 'edit':
    case 'write': {
      const relative = ({ text }: Part) => posix.relative(resolved.cwd, realPath(text, resolved) ?? resolved.cwd);
      return [{ kinds: [question.kind], paths: each(relative) }];
    }
    case 'fetch':
      return [{ hosts: each(({ text }) => hostOf(text)?.name ?? text) }];
    case 'network':
      return [{ kinds: ['network'], hosts: each(({ text }) => text) }];
    case 'mcp':
      return [{ tools: each(({ text }) => text) }];
    case 'confirm':
      return [{ questions: each(({ text }) => text) }];
    default:
      return [];
  }
}

/** Only a program with a subcommand is widened, since `git add *` says much more than `rm *` does. */
function patternOf({ words = [] }: Part, widened: boolean): string {
  const texts = words.map(({ text }) => asPatternWord(text));
  const named = /^(?:run|exec)$/.test(texts[1] ?? '') ? 3 : 2;
  const hasSubcommand = texts.length >= named && texts.slice(1, named).every((text) => /^[a-z][a-z:-]*$/.test(text));
  return widened && hasSubcommand ? [...texts.slice(0, named), '*'].join(' ') : texts.join(' ');
}
