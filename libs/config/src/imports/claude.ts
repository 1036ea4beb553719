import { basename, dirname, join } from 'node:path';
import { objectIn, type JsonObject } from '#agents/common/json';
import { normalHostPattern } from '#domain/policy/hosts';
import type { Action } from '#domain/policy/verdict';
import type { PromptKind } from '#domain/question';
import { commandMatch, EDITS, escapeBraces, NO_MATCHER, wildcardRegex, type Entry, type Translation } from './entry.js';

/** In the order in which Claude Code tries its lists. */
const LISTS = ['deny', 'ask', 'allow'] as const;
const TOOLS = ['Bash', 'Read', 'Edit', 'WebFetch'];
const RULE = /^([\w*-]+)(?:\((.*)\))?$/s;
const PARAMETER = /^(?:run_in_background|timeout|description|dangerouslyDisableSandbox):/;

export function claudeEntries(settings: JsonObject, path: string, home: string): Entry[] {
  const permissions = objectIn(settings.permissions);
  // A leading `/` is the project for a project's settings, and otherwise the folder of the file.
  const folder = dirname(path);
  const root = basename(folder) === '.claude' && dirname(folder) !== home ? dirname(folder) : folder;
  const listed = LISTS.flatMap((action) =>
    [permissions[action] ?? []]
      .flat()
      .map((rule: unknown): Entry =>
        typeof rule === 'string'
          ? { source: rule, action, match: translate(rule.trim(), action, root) }
          : { source: JSON.stringify(rule), action, match: 'it is not a string' },
      ),
  );
  const others = Object.keys(permissions).filter((key) => !LISTS.some((list) => list === key));
  return [...listed, ...others.map((key) => ({ source: `permissions.${key}`, match: 'it is not a list of rules' }))];
}

function translate(rule: string, action: Action, root: string): Translation {
  const [, tool = '', written = ''] = RULE.exec(rule) ?? [];
  const given = written.replace(/\\([()\\])/g, '$1');
  const allows = action === 'allow';
  if (allows && /\(\s*\)$/.test(rule)) return 'Claude Code ignores a rule with empty parentheses';
  if (tool.startsWith('mcp__')) return mcpMatch(tool, given, allows);
  // Claude Code ignores a name in other letter case, but the author of a deny meant it.
  switch (allows ? tool : (TOOLS.find((name) => name.toLowerCase() === tool.toLowerCase()) ?? tool)) {
    case 'Bash':
      return bashMatch(given, action);
    case 'Read':
      // A file that Claude Code may not read, it does not edit either.
      return pathMatch(action === 'deny' && given ? ['read', 'edit'] : ['read'], given, allows, root);
    case 'Edit':
      return pathMatch(EDITS, given, allows, root);
    case 'Write':
    case 'MultiEdit':
    case 'NotebookEdit':
      if (allows && (given || tool !== 'Write')) return 'Claude Code takes its allows for files from `Edit` rules';
      return pathMatch([tool === 'Write' ? 'write' : 'edit'], given, allows, root);
    case 'WebFetch':
      return fetchMatch(given, allows);
    case '*':
      return allows ? 'Claude Code ignores it' : { kinds: ['command', 'read', ...EDITS, 'fetch', 'mcp'] };
    default:
      return tool ? NO_MATCHER : 'it is not written as `Tool` or `Tool(pattern)`';
  }
}

function bashMatch(given: string, action: Action): Translation {
  if (given === '' || given === '*') return { commands: ['*'] };
  if (PARAMETER.test(given)) return NO_MATCHER;
  const prefix = /^(.+):\*$/s.exec(given)?.[1];
  if (action !== 'allow') return commandMatch(given.replace(/:\*$/, ' *'), action);
  if (/:\*./s.test(given)) return 'Claude Code ignores a rule with `:*` before its end';
  if (prefix?.includes('*')) return 'a `*` cannot stand for itself here';
  // After another wildcard, a last one needs a word.
  return commandMatch(prefix ? `${prefix} *` : /\*.* \*$/s.test(given) ? `${given} *` : given, action);
}

function pathMatch(kinds: readonly PromptKind[], given: string, allows: boolean, root: string): Translation {
  if (given === '') return { kinds, paths: [allows ? '**' : '/**'] };
  if (given.startsWith('!')) return 'a glob cannot be negated here';
  const glob = escapeBraces(given);
  const fromRoot = /^\/(?!\/)/.test(glob);
  const anchored = fromRoot
    ? join(root.replace(/[*?[\]{}\\]/g, String.raw`\$&`), glob)
    : /^(?:\/|~\/|\.\.\/)/.test(glob)
      ? glob.replace(/^\/\//, '/')
      : undefined;
  const relative = glob.replace(/^\.?\//, '');
  if (allows) return { kinds, paths: [anchored ?? (/\/|^\*\*$/.test(glob) ? relative : `**/${glob}`)] };

  // As in .gitignore, a lone name is found at any depth, and a folder stands for all that is in it.
  const isName = /^[^/]+(?:\/(?:\*\*)?)?$/.test(relative) && !relative.startsWith('**');
  const globs = anchored
    ? [anchored, ...(fromRoot ? [relative] : [])]
    : [relative, ...(isName ? [`*/**/${relative}`] : [])];
  return { kinds, paths: globs.map((each) => each.replace(/(?:\/\*\*|\/)?$/, '/**')) };
}

function fetchMatch(given: string, allows: boolean): Translation {
  const domain = given === '' ? '*' : /^domain:(.+)/.exec(given)?.[1]?.trim();
  if (domain === undefined) return 'it does not start with `domain:`';
  if (normalHostPattern(domain) !== undefined) return { kinds: ['fetch'], hosts: [domain] };
  return allows
    ? 'a host is a name or `*.name` here'
    : { kinds: ['fetch'], text_regex: `(?i)${wildcardRegex(domain)}` };
}

function mcpMatch(tool: string, given: string, allows: boolean): Translation {
  const [, server = '', name] = tool.split('__');
  if (allows && (given !== '' || server.includes('*'))) return 'Claude Code ignores it';
  return { tools: [name === undefined && !tool.endsWith('*') ? `${tool}__*` : tool] };
}
