import { asPatternWord } from '#domain/policy/command-pattern';
import { STRICTNESS } from '#domain/policy/policy';
import type { Action } from '#domain/policy/verdict';
import { NO_MATCHER, type Entry, type Translation } from './entry.js';
import { readStatements, type Statement, type Value } from './starlark.js';

const DECISIONS = new Map<Value, Action>([
  ['allow', 'allow'],
  ['prompt', 'ask'],
  ['forbidden', 'deny'],
  ['deny', 'deny'],
]);
const PORTS = new Map<Value | undefined, number>([
  ['http', 80],
  ['https', 443],
]);
const ALTERNATIVES_MAX = 1000;

/** In Codex the strictest of the rules that match decides, so the strictest come first. */
export function codexEntries(text: string): Entry[] {
  const rank = ({ action = 'deny' }: Entry) => STRICTNESS[action];
  return readStatements(text)
    .map(entryOf)
    .sort((a, b) => rank(b) - rank(a));
}

function entryOf({ text, line, call }: Statement): Entry {
  const source = `line ${line}: ${text.replace(/\s+/g, ' ')}`;
  const unread = (match: string): Entry => ({
    source,
    match,
    mayRestrict: /decision|prompt|forbidden|deny|\*\*/.test(text),
  });
  if (call?.name === 'host_executable') return { source, match: NO_MATCHER };
  if (call?.name !== 'prefix_rule' && call?.name !== 'network_rule')
    return unread('Belay reads only plain calls of `prefix_rule` and `network_rule`, and runs no Starlark');

  const order = call.name === 'prefix_rule' ? ['pattern', 'decision'] : ['host', 'protocol', 'decision'];
  const argument = (name: string) => call.named.get(name) ?? call.positional[order.indexOf(name)];
  const action = DECISIONS.get(argument('decision') ?? 'allow');
  if (!action) return { ...unread('its decision is none of allow, prompt and forbidden'), mayRestrict: true };
  const match =
    call.name === 'prefix_rule'
      ? prefixMatch(argument('pattern'), action)
      : hostMatch(argument('host'), argument('protocol'), action);
  const justification = call.named.get('justification');
  const reason = action === 'deny' && typeof justification === 'string' ? justification.trim().slice(0, 1000) : '';
  return { source, action, match, reason: reason || undefined, mayRestrict: action !== 'allow' };
}

function prefixMatch(pattern: Value | undefined, action: Action): Translation {
  const positions =
    typeof pattern === 'object' ? pattern.map((each) => (typeof each === 'string' ? [each] : each)) : [];
  if (
    positions.length === 0 ||
    !positions.every((each): each is string[] => each.length > 0 && each.every((word) => typeof word === 'string'))
  )
    return 'its pattern is not a list of words';
  if (positions.reduce((count, each) => count * each.length, 1) > ALTERNATIVES_MAX)
    return `its pattern has more than ${ALTERNATIVES_MAX} alternatives`;
  if (action === 'allow' && positions.flat().some((word) => word.includes('*')))
    return 'a `*` cannot stand for itself here';
  if (action === 'allow' && positions[0]?.some((word) => word.includes('='))) return 'it does not start with a program';
  const starts = positions.reduce(
    (all, words) => all.flatMap((start) => words.map((word) => `${start}${asPatternWord(word)} `)),
    [''],
  );
  return { commands: starts.map((start) => `${start}*`) };
}

function hostMatch(host: Value | undefined, protocol: Value | undefined, action: Action): Translation {
  if (typeof host !== 'string' || host.includes('*')) return 'its host is not a name';
  if (action !== 'allow') return { kinds: ['network'], hosts: [host] };
  const port = PORTS.get(protocol);
  return port
    ? { kinds: ['network'], hosts: [`${host}:${port}`] }
    : 'Belay tells connections apart by port, and not by protocol';
}
