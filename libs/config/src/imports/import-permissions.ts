import { homedir } from 'node:os';
import { getNodeValue, parseTree, printParseErrorCode, type ParseError } from 'jsonc-parser';
import { Document, isMap, isSeq, visit } from 'yaml';
import { objectIn, type JsonObject } from '#agents/common/json';
import type { Action } from '#domain/policy/verdict';
import { displayLine } from '#domain/redaction/display';
import { ConfigError } from '../config-error.js';
import type { TextFile } from '../config-file.js';
import { policies } from '../policy-schema.js';
import { claudeEntries } from './claude.js';
import { codexEntries } from './codex.js';
import type { Entry, WrittenMatch } from './entry.js';
import { openCodeEntries } from './opencode.js';

const LISTS = ['commands', 'paths', 'hosts', 'tools'] as const;
const EXPECTED = "Claude Code's settings.json with `permissions`, Codex's .rules, or opencode.json with `permission`";

export interface ImportedRule {
  readonly name: string;
  readonly match: WrittenMatch;
  readonly action: Action;
  readonly reason?: string;
}

export interface Imported {
  readonly tool: 'claude' | 'codex' | 'opencode';
  readonly rules: readonly ImportedRule[];
  /** What was not carried over. */
  readonly skipped: readonly { readonly source: string; readonly action: Action | null; readonly why: string }[];
}

/** Another tool's permissions as Belay's rules. A deny or an ask may come to match more, and an allow only less. */
export function importPermissions(file: TextFile, home = homedir()): Imported {
  const [tool, entries] = entriesIn(file, home);
  const rules: ImportedRule[] = [];
  const skipped: Imported['skipped'][number][] = [];
  let lost: Entry | undefined;
  for (const entry of entries) {
    const { source, action, match, reason } = entry;
    const isExposed = action === 'allow' && lost !== undefined;
    const why =
      typeof match === 'string'
        ? match
        : isExposed
          ? `an exception to it may be in what could not be read: ${lost?.source ?? ''}`
          : problemWith(match);
    if (why === undefined && action && typeof match !== 'string') {
      add(rules, { name: `${tool}-${action}-${rules.length + 1}`, match, action, ...(reason && { reason }) });
      continue;
    }
    skipped.push({ source, action: action ?? null, why: why ?? '' });
    if (entry.mayRestrict ?? (typeof match !== 'string' && action !== 'allow')) lost ??= entry;
  }
  return { tool, rules, skipped };
}

function entriesIn({ path, text }: TextFile, home: string): [Imported['tool'], Entry[]] {
  const plain = text.replace(/\r+\n?/g, '\n').replace(/^```\w*[ \t]*$/gm, '');
  if (/\.(?:rules|codexpolicy)$/i.test(path) || /^\s*(?:prefix|network)_rule\s*\(/m.test(plain))
    return ['codex', codexEntries(plain)];
  const settings = parseJson(path, plain);
  if (Object.keys(objectIn(settings.permissions)).length > 0) return ['claude', claudeEntries(settings, path, home)];
  if (settings.permission ?? settings.tools) return ['opencode', openCodeEntries(settings)];
  throw new ConfigError(`${path}: there are no permissions in this file. Give ${EXPECTED}.`);
}

function parseJson(path: string, text: string): JsonObject {
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [first] = errors;
  if (!first) return objectIn(tree && getNodeValue(tree));
  const line = text.slice(0, first.offset).split('\n').length;
  const what = printParseErrorCode(first.error)
    .replace(/\B[A-Z]/g, ' $&')
    .toLowerCase();
  throw new ConfigError(`${path}:${line}: not valid JSON: ${what}. Give ${EXPECTED}.`);
}

function problemWith(match: WrittenMatch): string | undefined {
  const issue = policies.safeParse({ rules: [{ name: 'imported', match, action: 'ask' }] }).error?.issues[0];
  return issue && `it is no valid pattern here: ${issue.message}`;
}

/** A rule that differs from the one before it only in its patterns joins that one. */
function add(rules: ImportedRule[], rule: ImportedRule): void {
  const last = rules.at(-1);
  const key = LISTS.find((each) => rule.match[each] && last?.match[each]);
  const rest = ({ match, action, reason }: ImportedRule) =>
    JSON.stringify([{ ...match, [key ?? '']: null }, action, reason]);
  if (!last || !key || rest(last) !== rest(rule)) rules.push(rule);
  else
    rules[rules.length - 1] = {
      ...last,
      match: { ...last.match, [key]: [...new Set([...(last.match[key] ?? []), ...(rule.match[key] ?? [])])] },
    };
}

export const skippedInWords = ({ source, action, why }: Imported['skipped'][number]): string =>
  `${displayLine(source, 160)}${action && !source.endsWith(action) ? ` (${action})` : ''}: ${displayLine(why, 240)}`;

/** A config that holds the rules, and lists the rest in comments. */
export function importedAsYaml({ rules, skipped }: Imported): string {
  const document = new Document({ policies: { rules } }, { aliasDuplicateObjects: false });
  visit(document, (_, node) => {
    if (isSeq(node) && !node.items.some(isMap)) node.flow = true;
  });
  if (skipped.length > 0)
    document.comment = [' Not carried over:', ...skipped.map((each) => ` - ${skippedInWords(each)}`)].join('\n');
  return document.toString({ lineWidth: 120, singleQuote: true, flowCollectionPadding: false });
}
