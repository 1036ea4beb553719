import { posix } from 'node:path';
import type { Question, ResolvedPaths } from '../question.js';
import { inlineCodeAt } from '../shell/interpreters.js';
import { programOf, type SimpleCommand } from '../shell/word.js';
import { asPatternWord } from './command-pattern.js';
import { hostIn } from './hosts.js';
import { judge, type Asker } from './judge.js';
import { judgeCall } from './judge-call.js';
import { withAllows } from './judge-remembered.js';
import { partsOf, stepsOf, type Part } from './parts.js';
import { isInside, realPath } from './path-glob.js';
import type { Match, Policy } from './policy.js';

/** More than this is not read before it is agreed to. */
const RULES_MAX = 8;
const SUBJECT_CHARS_MAX = 1000;

/**
 * The narrowest rules that would allow a question which the policy asks about: one for each part that it does not allow
 * yet. There are none if the question would still be asked, as under an ask rule or a guardrail.
 */
export function proposeRules(policy: Policy, question: Question, asker: Asker): Match[] | undefined {
  const { kind, subject } = question;
  if (subject === null || subject.length > SUBJECT_CHARS_MAX) return undefined;
  // What a here-document feeds to a program is in no pattern, and is often all that the command is about.
  if (kind === 'command' && subject.includes('<<')) return undefined;
  const asked = judge(policy, question, asker).parts.flatMap(({ action, text }) => (action === 'ask' ? text : []));
  const parts = partsOf(question, stepsOf(question)).filter(({ text, guessed }) => asked.includes(text) && !guessed);
  // What is safe behind walls may not be so without them.
  const matches = parts
    .flatMap((part) => exactMatch(part, asker) ?? [])
    .map((match) => (asker.sandboxed ? { ...match, sandboxed: true } : match));
  const distinct = [...new Map(matches.map((match) => [JSON.stringify(match), match])).values()];
  if (distinct.length === 0 || distinct.length > RULES_MAX) return undefined;
  const extended = withAllows(
    policy,
    distinct.map((match) => ({ name: 'proposed', match, action: 'allow' })),
  );
  return judgeCall(extended, question, asker).action === 'allow' ? distinct : undefined;
}

function exactMatch(part: Part, resolved: ResolvedPaths): Match | undefined {
  const { kind, text, step, path } = part;
  if (path) {
    const real = path.located ? realPath(path.key, resolved) : null;
    // A file that was written is edited next.
    return real === null
      ? undefined
      : { kinds: kind === 'read' ? [kind] : ['edit', 'write'], paths: [globFor(real, resolved.cwd)] };
  }
  // A rule for a bare `python3` would allow whatever code is piped into it.
  const words = (step?.type === 'assign' ? step.command?.words : part.words) ?? [];
  if (inlineCodeAt(programOf(words), words.slice(1)) !== undefined) return undefined;
  if (step?.type === 'run') return literal(patternFor(step), (pattern) => ({ commands: [pattern] }));
  if (step?.type === 'assign')
    return literal(patternFor(step.command ?? { words: [], settings: [step.setting] }), (pattern) => ({
      commands: [pattern],
    }));
  if (kind === 'mcp') return literal(text, (tool) => ({ tools: [tool] }));
  if (kind === 'confirm') return literal(text, (line) => ({ questions: [line] }));
  const host = hostIn(part);
  if (host?.port === undefined) return undefined;
  return literal(`${host.name}:${host.port}`, (address) => ({ kinds: [kind], hosts: [address] }));
}

/** No pattern can say that a `*` stands for itself. */
function literal(text: string, matchOf: (text: string) => Match): Match | undefined {
  return text === '' || text.includes('*') ? undefined : matchOf(text);
}

function patternFor({ words, settings }: SimpleCommand): string {
  const assignments = settings.map(([name, { text }]) => `${name}=${asPatternWord(text)}`);
  return [...assignments, ...words.map(({ text }) => asPatternWord(text))].join(' ');
}

/** Relative where it can be, so that it holds in another worktree too. */
function globFor(real: string, cwd: string): string {
  const path = isInside(cwd, real) ? posix.relative(cwd, real) || '.' : real;
  return path.replaceAll(/[\\*?[\]{}]|^[~!]/g, String.raw`\$&`);
}
