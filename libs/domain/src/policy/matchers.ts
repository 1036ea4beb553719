import { RE2JS } from 're2js';
import type { Risk } from '../question.js';
import { mapInSteps } from '../steps.js';
import type { Setting } from '../shell/word.js';
import { type CommandPattern, parseCommandPattern } from './command-pattern.js';
import { canAnswer } from './chosen-options.js';
import { readingsOf } from './foreign-syntax.js';
import { compileReach, type GlobReach } from './glob-overlap.js';
import { fitsHost, hostIn } from './hosts.js';
import { staysInWorkspace } from './in-workspace.js';
import { matchLoosely } from './loose-match.js';
import { isUnresolved, type Part } from './parts.js';
import { compileGlob, type PathTest, realPath, writtenPath } from './path-glob.js';
import { eventTypeOf, SUBJECT_MATCHERS, type Match, type Rule } from './policy.js';
import { isReadOnly } from '../shell/read-only.js';
import type { SituatedQuestion } from './named-paths.js';
import { matchStrictly, spellsAssignment } from './strict-match.js';
import { HAS_TRAIT } from './traits.js';
import { fitsWildcard } from './wildcard.js';

/** A question with everything that is known about it. */
export interface MatchContext extends SituatedQuestion {
  readonly agentId: string;
  readonly risk: Risk;
  readonly parts: readonly Part[];
  /** Every assignment in the command. */
  readonly settings: readonly Setting[];
}

/** `maybe`: a deny or an ask could match after expansion. `uncovered`: an allow fits, but a `*` hides a risky word. */
export type Fit = 'yes' | 'no' | 'maybe' | 'uncovered';
type Matcher = (part: Part, given: MatchContext) => Fit | boolean;

export interface CompiledRule extends Rule {
  /** It has a matcher for the command, path, host, tool or question. */
  readonly readsSubject: boolean;
  readonly commandPatterns: readonly CommandPattern[] | undefined;
  readonly fit: (part: Part, given: MatchContext) => Fit;
}

/** It pauses after each pattern, since a rule may have thousands. */
export function* compileRule(rule: Rule): Generator<void, CompiledRule> {
  const readsSubject = SUBJECT_MATCHERS.some((key) => rule.match[key] !== undefined);
  const allows = rule.action === 'allow';
  const { commands, paths = [] } = rule.match;
  const commandPatterns =
    commands &&
    (yield* mapInSteps(commands, (each) => (allows ? [parseCommandPattern(each)] : readingsOf(each)))).flat();
  const globs = yield* mapInSteps(paths, (glob) => compileGlob(glob, !allows));
  const reaches = allows ? [] : yield* mapInSteps(paths, compileReach);
  const matchers = [
    ...filters(rule.match),
    ...(commandPatterns ? [commandMatcher(rule, commandPatterns)] : []),
    ...subjectMatchers(rule, allows, globs, reaches),
    ...questionMatchers(rule),
    ...textMatchers(rule.match, !allows && !readsSubject),
    ...pathRegexMatchers(rule, readsSubject),
    ...effectMatchers(rule.match),
  ];
  const fit = (part: Part, given: MatchContext): Fit => {
    let fit: Fit = 'yes';
    for (const matcher of matchers) {
      const found = matcher(part, given);
      if (found === false || found === 'no') return 'no';
      if (found !== true && found !== 'yes') fit = found;
    }
    return fit;
  };
  return { ...rule, readsSubject, commandPatterns, fit };
}

function* filters({ kinds, eventTypes, agentIds, riskLevels, sensitive, sandboxed }: Match): Generator<Matcher> {
  if (sandboxed !== undefined) yield (_, given) => given.sandboxed === sandboxed;
  if (kinds) yield (part) => kinds.includes(part.kind);
  if (eventTypes) yield (part) => eventTypes.includes(eventTypeOf(part.kind));
  if (agentIds) yield (_, { agentId }) => agentIds.some((id) => id.toLowerCase() === agentId.toLowerCase());
  if (riskLevels) yield (_, { risk }) => riskLevels.includes(risk);
  if (sensitive !== undefined) yield (part) => (part.kind === 'credential') === sensitive;
}

function commandMatcher({ action, covers }: Rule, patterns: readonly CommandPattern[]): Matcher {
  const fitOf = (pattern: CommandPattern, { words, step }: Part, { settings }: MatchContext): Fit | boolean => {
    if (action !== 'allow') return words !== undefined && matchLoosely(pattern, words, settings);
    if (step?.type === 'assign') return spellsAssignment(pattern, step.setting, step.command);
    return (
      words !== undefined &&
      matchStrictly(pattern, { words, settings: step?.type === 'run' ? step.settings : [] }, covers)
    );
  };
  return (part, given) => {
    let best: Fit = 'no';
    for (const pattern of patterns) {
      const fit = fitOf(pattern, part, given);
      if (fit === 'yes' || fit === true) return 'yes';
      if (fit !== 'no' && fit !== false) best = fit;
    }
    return best;
  };
}

function* effectMatchers({ traits, inWorkspace }: Match): Generator<Matcher> {
  if (traits) yield ({ step }, given) => step?.type === 'run' && traits.some((trait) => HAS_TRAIT[trait](step, given));
  if (inWorkspace !== undefined)
    yield (part, given) => given.once(() => staysInWorkspace(part, given), part) === inWorkspace;
}

function* subjectMatchers(
  { match: { paths, hosts, tools }, covers }: Rule,
  allows: boolean,
  globs: readonly PathTest[],
  reaches: readonly GlobReach[],
): Generator<Matcher> {
  if (paths) {
    yield ({ kind, path }, { resolved }) => {
      if (!path) return false;
      const holds = (absolute: string | null) => absolute !== null && globs.some((glob) => glob(absolute, resolved));
      if (path.located && holds(realPath(path.key, resolved))) return true;
      if (allows) return covers?.includes('unknown_paths') === true && isUnresolved(path, resolved);
      const { key, located, pattern, descends } = path;
      // A deny also holds for the name itself, wherever a link takes it.
      if ((located || pattern === undefined) && holds(writtenPath(key, resolved))) return true;
      if (pattern !== undefined) return reaches.some(({ overlaps }) => overlaps(pattern, resolved)) && 'maybe';
      const folder = descends ? realPath(key, resolved) : null;
      // Agents search the whole project all the time.
      if (folder === null || (kind === 'read' && folder === resolved.cwd)) return false;
      return reaches.some(({ liesIn }) => liesIn(folder, resolved)) && 'maybe';
    };
  }
  if (hosts) {
    yield (part) => {
      const host = hostIn(part);
      return host !== undefined && (host.plain || !allows) && hosts.some((pattern) => fitsHost(pattern, host));
    };
  }
  if (tools) yield ({ kind, text }) => kind === 'mcp' && tools.some((pattern) => fitsWildcard(pattern, text));
}

function* questionMatchers(rule: Rule): Generator<Matcher> {
  const { questions } = rule.match;
  if (!questions) return;
  yield ({ text }, { question }) =>
    canAnswer(rule, question) && questions.some((pattern) => fitsWildcard(pattern, text));
}

/** `readsWhole` is for a deny or an ask with no subject matcher, which matches the whole command as well as each part. */
function* textMatchers({ textRegex, commandRegex, readOnly }: Match, readsWhole: boolean): Generator<Matcher> {
  if (textRegex !== undefined) {
    const regex = RE2JS.compile(textRegex);
    yield (_, { question, once }) => once(() => regex.test(`${question.summary}\n${question.subject ?? ''}`), regex);
  }
  if (commandRegex !== undefined) {
    const regex = RE2JS.compile(commandRegex);
    yield (part, { question, once }) => {
      if (question.kind !== 'command') return regex.test('');
      return (
        (part.words !== undefined && regex.test(part.text)) ||
        (readsWhole && once(() => regex.test(question.subject ?? ''), regex))
      );
    };
  }
  if (readOnly !== undefined) {
    const reads = ({ words }: Part) => words !== undefined && isReadOnly(words);
    yield (part, { parts, once }) => (readsWhole ? once(() => parts.every(reads), parts) : reads(part)) === readOnly;
  }
}

/** One matching path is enough. But an allow with a subject matcher holds at any risk, so there all must match. */
function* pathRegexMatchers(
  { match: { pathRegex, commands = [] }, action }: Rule,
  readsSubject: boolean,
): Generator<Matcher> {
  if (pathRegex === undefined) return;
  const regex = RE2JS.compile(pathRegex);
  const spelledOut = new Set(commands.flatMap((pattern) => parseCommandPattern(pattern).words));
  const holds = ({ paths, resolved }: MatchContext): boolean => {
    const { keys, incomplete } = paths();
    const leadsThere = (key: string) => {
      const [real, inside] = [realPath(key, resolved), `${resolved.cwd}/`];
      return real !== null && regex.test(real.startsWith(inside) ? real.slice(inside.length) : real);
    };
    if (action !== 'allow') return keys.some((key) => regex.test(key) || leadsThere(key));
    if (!readsSubject) return keys.some((key) => regex.test(key));
    const chosen = keys.filter((key) => !spelledOut.has(key));
    return !incomplete && chosen.length > 0 && chosen.every(leadsThere);
  };
  yield (_, given) => given.once(() => holds(given), regex);
}
