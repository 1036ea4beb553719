import type { PromptKind, Question, ResolvedPaths } from '../question.js';
import type { Reason } from '../reasons.js';
import { finish } from '../steps.js';
import { withChoice } from './chosen-options.js';
import { explainUncovered } from './explain-uncovered.js';
import { compileGuardrails, type Guardrail } from './guardrails.js';
import { namesHost, privateHostIn, type Host } from './hosts.js';
import { judgeFiles } from './judge-files.js';
import { firstStop, withStopShown, type JudgedPart } from './judge-guardrails.js';
import { compileRule, type MatchContext, type CompiledRule } from './matchers.js';
import { namedPaths, type NamedPaths } from './named-paths.js';
import { isUnresolved, partsOf, stepsOf, type Part } from './parts.js';
import { STRICTNESS, type Cover, type Policy, type Rule } from './policy.js';
import type { Action, PartVerdict, Verdict } from './verdict.js';

/** Who asks, and where. */
export interface Asker extends ResolvedPaths {
  readonly agentId: string;
  readonly sandboxed?: boolean | undefined;
}

export interface Judgement extends Verdict {
  readonly parts: readonly PartVerdict[];
}

interface CompiledPolicy {
  readonly rules: readonly CompiledRule[];
  readonly restrictions: readonly CompiledRule[];
  readonly guardrails: readonly Guardrail[];
}

const NEVER_LOW_RISK: readonly PromptKind[] = ['command', 'edit', 'write'];
const compiled = new WeakMap<Policy, CompiledPolicy>();
/** Policies that are made from another share most of its rules. */
const compiledRules = new WeakMap<Rule, CompiledRule>();

/** What the policy makes of a question, part by part. It never throws: an error in judging is an ask. */
export function judge(policy: Policy, question: Question, context: Asker): Judgement {
  if (question.approvesPlan) return { ...verdictOf('ask', 'plan_needs_person', null), parts: [] };
  try {
    return judgeParts(policy, contextOf(policy, question, context));
  } catch {
    return { action: 'ask', proposedAction: 'ask', rule: null, reason: 'engine_unavailable', parts: [] };
  }
}

/** The first guardrail that the question runs into, whatever the verdict, unless a rule lifts it. */
export function guardrailAgainst(policy: Policy, question: Question, context: Asker): Reason | undefined {
  try {
    const { guardrails } = compile(policy);
    if (guardrails.length === 0) return undefined;
    const given = contextOf(policy, question, context);
    return firstStop(guardrails, judgeEach(policy, given), given)?.reason;
  } catch {
    return 'engine_unavailable';
  }
}

/**
 * What the rules and each restriction make of each part, with no default action. `judge` keeps one verdict for a part,
 * and that may be the default's where a rule matches too.
 */
export function ruleVerdicts(policy: Policy, question: Question, context: Asker): Verdict[] {
  try {
    const { rules, restrictions } = compile(policy);
    const given = contextOf(policy, question, context);
    const lists = [rules, ...restrictions.map((rule) => [rule])];
    const readable = given.parts.filter(({ unreadable }) => !unreadable);
    return [
      ...readable.flatMap((part) => lists.flatMap((list) => firstMatch(list, part, given) ?? [])),
      ...judgeFiles(rules, restrictions, given).map(({ action, reason, rule }) => verdictOf(action, reason, rule)),
    ];
  } catch {
    return [verdictOf('ask', 'engine_unavailable', null)];
  }
}

/** Does ahead of time what the first judgement by a policy would have to do in one go. */
export function* compileInSteps(policy: Policy): Generator<void, CompiledPolicy> {
  const found = compiled.get(policy) ?? {
    rules: yield* compileRules(policy.rules),
    restrictions: yield* compileRules(policy.restrictions),
    guardrails: yield* compileGuardrails(policy.guardrails),
  };
  compiled.set(policy, found);
  return found;
}

function compile(policy: Policy): CompiledPolicy {
  return compiled.get(policy) ?? finish(compileInSteps(policy));
}

function* compileRules(rules: readonly Rule[]): Generator<void, CompiledRule[]> {
  const all: CompiledRule[] = [];
  for (const rule of rules) {
    const found = compiledRules.get(rule) ?? (yield* compileRule(rule));
    compiledRules.set(rule, found);
    all.push(found);
    yield;
  }
  return all;
}

function contextOf(policy: Policy, question: Question, context: Asker): MatchContext {
  const steps = stepsOf(question);
  const known = new Map<object, unknown>();
  let paths: NamedPaths | undefined;
  return {
    question,
    steps,
    parts: partsOf(question, steps),
    resolved: context,
    settings: steps.flatMap((step) => (step.type === 'assign' ? [step.setting] : [])),
    workspace: policy.guardrails.workspaceRoot ?? context.cwd,
    agentId: context.agentId,
    sandboxed: context.sandboxed ?? false,
    risk: question.risk === 'low' && NEVER_LOW_RISK.includes(question.kind) ? 'unknown' : question.risk,
    paths: () => (paths ??= namedPaths(question, steps)),
    once: <T>(work: () => T, key: object) => {
      if (!known.has(key)) known.set(key, work());
      return known.get(key) as T;
    },
  };
}

function judgeEach(policy: Policy, given: MatchContext): JudgedPart[] {
  const { rules, restrictions } = compile(policy);
  return given.parts.flatMap((part): JudgedPart[] => {
    const { kind, text, unreadable, step } = part;
    const privateHost = privateHostIn(part, given.risk);
    const own = unreadable
      ? spelledOut(rules, part, given)
      : privateHost
        ? judgePrivateHost(rules, privateHost, part, given, policy.defaultAction)
        : firstMatch(rules, part, given, part.guessed ? undefined : policy.defaultAction);
    if (unreadable && !own)
      return [{ step, verdict: { kind, text, ...verdictOf('ask', unreadable.reason, null), why: unreadable.why } }];
    const verdicts = [own, ...restrictions.map((rule) => firstMatch([rule], part, given))].filter(
      (verdict) => verdict !== undefined,
    );
    const counted = part.guessed ? verdicts.filter((verdict) => verdict.proposedAction !== 'allow') : verdicts;
    if (counted.length === 0) return [];
    const allowedBy = own?.action === 'allow' ? rules.find(({ name }) => name === own.rule) : undefined;
    const verdict = strictest(counted);
    const isLost =
      part.path && isUnresolved(part.path, given.resolved) && !allowedBy?.covers?.includes('unknown_paths');
    const final = isLost && verdict.action !== 'deny' ? verdictOf('ask', 'path_unresolved', null) : verdict;
    return [{ step, lifts: allowedBy?.lifts, verdict: { kind, text, ...final } }];
  });
}

/** The allow of a rule that names an assignment, or that covers what is unknown of a part. */
function spelledOut(rules: readonly CompiledRule[], part: Part, given: MatchContext): Verdict | undefined {
  const naming = rules.filter(({ action, commandPatterns }) => action === 'allow' && commandPatterns);
  const { step } = part;
  if (step?.type === 'assign') return firstMatch(naming, part, given);
  if (step?.type !== 'unreadable') return undefined;
  const covering = (cover: Cover) => naming.filter(({ covers }) => covers?.includes(cover));
  if (step.arithmetic) return firstMatch(covering('arithmetic'), { ...part, words: [] }, given);
  const command = step.sourcing && given.parts.find(({ words }) => words?.[1] === step.sourcing?.[1]);
  return command ? firstMatch(covering('sourced_files'), command, given) : undefined;
}

function judgeParts(policy: Policy, given: MatchContext): Judgement {
  const { rules, restrictions, guardrails } = compile(policy);
  const judged = judgeEach(policy, given);
  const parts = judged.map(({ verdict }) => verdict);
  const idOf = ({ kind, text, action, rule }: PartVerdict) => `${kind} ${action} ${rule} ${text}`;
  const files = new Map(judgeFiles(rules, restrictions, given).map((file) => [idOf(file), file]));
  // A redirect is a part already.
  if (files.size > 0) for (const part of parts) files.delete(idOf(part));
  parts.push(...files.values());

  // Of two asks, one about a file says more.
  const { action, rule, reason, options } = strictest([...files.values(), ...parts]);
  const proposedAction = parts
    .map((part) => part.proposedAction)
    .reduce((a, b) => (STRICTNESS[b] > STRICTNESS[a] ? b : a));
  const asked = (because: Reason): Judgement => ({ action: 'ask', proposedAction, rule, reason: because, parts });
  if (given.question.kind === 'credential') return asked('sensitive_event');
  if (action === 'ask' && proposedAction === 'allow') return asked(reason);
  const stop = action === 'allow' ? firstStop(guardrails, judged, given) : undefined;
  if (stop) return { ...asked(stop.reason), parts: withStopShown(stop, judged, given) };
  return policy.dryRun
    ? asked('dry_run')
    : { action, proposedAction, rule, reason, parts, ...(options && { options }) };
}

function verdictOf(action: Action, reason: Reason, rule: string | null): Verdict {
  return { action, proposedAction: action, rule, reason };
}

const strictest = <T extends Verdict>(verdicts: readonly T[]): T =>
  verdicts.reduce((a, b) => (STRICTNESS[b.action] > STRICTNESS[a.action] ? b : a));

function firstMatch(
  rules: readonly CompiledRule[],
  part: Part,
  given: MatchContext,
  fallback?: Action,
): Verdict | undefined {
  let mayBeStopped: Verdict | undefined;
  let uncovered: CompiledRule | undefined;
  for (const rule of rules) {
    const fit = rule.fit(part, given);
    if (fit === 'maybe') mayBeStopped ??= verdictOf('ask', 'expansion_may_match', rule.name);
    if (fit === 'uncovered') uncovered ??= rule;
    if (fit !== 'yes') continue;
    if (rule.action === 'allow' && mayBeStopped) return mayBeStopped;
    const verdict = askUnlessSafeToAllow(verdictOf(rule.action, 'rule_match', rule.name), rule.readsSubject, given);
    return verdict.action === 'allow' ? withChoice(verdict, rule, given.question) : verdict;
  }
  if (fallback === undefined) return mayBeStopped;
  const byDefault = askUnlessSafeToAllow(verdictOf(fallback, 'default_action', null), false, given);
  if (fallback === 'deny') return byDefault;
  if (mayBeStopped) return mayBeStopped;
  if (!uncovered) return byDefault;
  const why = explainUncovered(
    uncovered.commandPatterns ?? [],
    part.step?.type === 'run' ? part.step : { words: [], settings: [] },
  );
  return { ...verdictOf('ask', 'option_not_covered', uncovered.name), why };
}

/** With no rule that names it, a private host is denied, or left to a person if the program spelled out its address. */
function judgePrivateHost(
  rules: readonly CompiledRule[],
  host: Host,
  part: Part,
  given: MatchContext,
  fallback: Action,
): Verdict {
  const naming = rules.filter((rule) => namesHost(rule.match.hosts, host) && rule.fit(part, given) === 'yes');
  const counted = rules.filter((rule) => rule.action !== 'allow' || naming.includes(rule));
  const verdict = firstMatch(counted, part, given);
  if (verdict && (verdict.action === 'deny' || naming.some(({ action }) => action !== 'deny'))) return verdict;
  return verdictOf(given.risk === 'high' || fallback === 'deny' ? 'deny' : 'ask', 'private_address', null);
}

/** An allow stands only if its rule matched on the subject or the risk is low, and only if the subject is exact. */
function askUnlessSafeToAllow(verdict: Verdict, readsSubject: boolean, { question, risk }: MatchContext): Verdict {
  if (verdict.action !== 'allow') return verdict;
  if (!readsSubject && risk !== 'low') return { ...verdict, action: 'ask', reason: 'risk_not_low' };
  const exact = question.exact && !question.screenDisagrees && (question.subject !== null || !readsSubject);
  return exact ? verdict : { ...verdict, action: 'ask', reason: 'subject_not_exact' };
}
