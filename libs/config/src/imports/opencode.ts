import { objectIn, type JsonObject } from '#agents/common/json';
import type { Action } from '#domain/policy/verdict';
import { fitsWildcard } from '#domain/policy/wildcard';
import type { PromptKind } from '#domain/question';
import { commandMatch, EDITS, escapeBraces, NO_MATCHER, wildcardRegex, type Entry, type Translation } from './entry.js';

const ACTIONS: readonly Action[] = ['allow', 'ask', 'deny'];
const OUTSIDE = 'external_directory';
const OWN_TOOLS = /^(?:glob|grep|list|task|skill|lsp|question|todoread|todowrite|websearch|codesearch|doom_loop)$/;

const TOOLS: Readonly<Record<string, (pattern: string, action: Action) => Translation>> = {
  bash: (pattern, action) => {
    const match = commandMatch(pattern, action);
    // OpenCode asks separately about a command that names a path outside the project.
    return action === 'allow' && typeof match !== 'string' ? { ...match, in_workspace: true } : match;
  },
  read: (pattern, action) => pathMatch(['read'], pattern, action),
  edit: (pattern, action) => pathMatch(EDITS, pattern, action),
  webfetch: (pattern, action) => {
    if (pattern === '*') return { kinds: ['fetch'], hosts: ['*'] };
    return action === 'allow'
      ? 'Belay allows hosts, and not addresses'
      : { kinds: ['fetch'], text_regex: wildcardRegex(pattern) };
  },
};

interface Permission {
  readonly tool: string;
  readonly pattern: string;
  readonly value: unknown;
}

export function openCodeEntries(config: JsonObject): Entry[] {
  const written = [...switchesIn(config), ...permissionsIn(config)];
  // The last match decides. Some releases try a wildcard for tools last wherever it stands, so its allow goes there.
  const rank = ({ tool, value }: Permission) =>
    tool === OUTSIDE ? 0 : tool.includes('*') && value === 'allow' ? 2 : 1;
  const ordered = written.reverse().sort((a, b) => rank(a) - rank(b));
  const servers = Object.keys(objectIn(config.mcp));
  const entries = ordered.flatMap((permission, at): Entry[] => {
    const { tool, pattern, value } = permission;
    const source = `${tool}${pattern === '*' ? '' : ` "${pattern}"`}: ${typeof value === 'string' ? value : JSON.stringify(value)}`;
    const action = ACTIONS.find((each) => each === value);
    if (!action) return [{ source, match: 'it is none of allow, ask and deny', mayRestrict: true }];
    const overlaps = (other: Permission) => tool.includes('*') || fitsWildcard(other.tool, tool);
    if (
      action === 'ask' &&
      pattern === '*' &&
      !ordered.slice(at + 1).some((later) => overlaps(later) && later.value !== 'ask')
    )
      return [{ source, action, match: 'Belay already asks about what no rule allows' }];
    return translate(permission, action, servers).map((match) => ({ source, action, match }));
  });
  const agents = Object.entries(objectIn(config.agent)).filter(
    ([, agent]) => objectIn(agent).permission ?? objectIn(agent).tools,
  );
  return [
    ...entries,
    ...agents.map(([name]) => ({ source: `agent.${name}`, match: "Belay does not tell OpenCode's agents apart" })),
  ];
}

function permissionsIn({ permission }: JsonObject): Permission[] {
  const byName = (given: unknown) =>
    Object.entries(typeof given === 'object' && given !== null ? given : { '*': given });
  if (permission === undefined) return [];
  return byName(permission).flatMap(([tool, patterns]) =>
    byName(patterns).map(([pattern, value]: [string, unknown]) => ({ tool, pattern, value })),
  );
}

/** Older configs turn tools off under `tools`. */
function switchesIn({ tools }: JsonObject): Permission[] {
  return Object.entries(objectIn(tools))
    .filter(([, isOn]) => isOn === false)
    .map(([tool]) => ({ tool: tool.replace(/^(?:write|patch|multiedit)$/, 'edit'), pattern: '*', value: 'deny' }));
}

function translate({ tool, pattern: written }: Permission, action: Action, servers: readonly string[]): Translation[] {
  const allows = action === 'allow';
  if (allows && (tool + written).includes('?')) return ['there is no wildcard for one character here'];
  const pattern = written.replaceAll('?', '*').replace(/^\$HOME\b/, '~');
  if (tool === OUTSIDE) {
    if (allows) return ['it only lets other permissions reach outside the project'];
    return [
      pattern === '*'
        ? { kinds: ['read', ...EDITS], in_workspace: false }
        : pathMatch(['read', ...EDITS], pattern, action),
    ];
  }
  const known = Object.entries(TOOLS).flatMap(([name, match]) =>
    fitsWildcard(tool, name) ? [match(pattern, action)] : [],
  );
  if (Object.hasOwn(TOOLS, tool)) return known;
  if (OWN_TOOLS.test(tool)) return [NO_MATCHER];

  // An MCP tool is named SERVER_TOOL there, and mcp__SERVER__TOOL here.
  if (!allows) return [...known, { tools: [`mcp__${tool.replaceAll('_', '*_').replaceAll('?', '*')}`] }];
  const [server, other] = servers.filter((name) => tool.startsWith(`${name}_`));
  const isClear = server !== undefined && other === undefined && pattern === '*';
  return [
    ...known,
    isClear
      ? { tools: [`mcp__${server}__${tool.slice(server.length + 1)}`] }
      : 'as to MCP tools, it names no server of this file',
  ];
}

/** There a `*` also matches a `/`. */
function pathMatch(kinds: readonly PromptKind[], pattern: string, action: Action): Translation {
  const glob = escapeBraces(pattern)
    .replace(/[[\]]/g, String.raw`\$&`)
    .replace(/\*+/g, '*');
  const atAnyDepth = glob.replace(/^\*(?=\/)|^\*$|(?<=\/)\*$/g, '**').replace(/^\*(?!\*)/, '**/*');
  if (action === 'allow')
    return /^(?:[/~]|\.\.)/.test(pattern)
      ? 'it is outside the project'
      : { kinds, paths: [atAnyDepth.replace(/^\*\*\/(?!\*)/, '*/**/')] };
  if (/.\*./.test(glob)) return { kinds, path_regex: `(?:^|/)${wildcardRegex(pattern.replace(/^~\//, ''))}$` };
  return { kinds, paths: [atAnyDepth.replace(/(?<!\*)\*$/, '*/**')] };
}
