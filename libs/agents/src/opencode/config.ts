import { dirname, join, resolve } from 'node:path';
import type { LaunchSpec } from '#domain/launch';
import { objectIn, parseSettings, readText, type JsonObject } from '../common/json.js';
import { lacksGrant } from '../common/task.js';
import type { PluginSettings } from './plugin-source.js';
import { inToolName } from './tools.js';

const GUARDED = ['bash', 'edit', 'webfetch'];
const FILES = ['opencode.json', 'opencode.jsonc'];
const UNREADABLE_CONFIG =
  "OpenCode's config could not be read, so OpenCode may act without asking. Check the JSON in its opencode.json files, OPENCODE_CONFIG_CONTENT and OPENCODE_PERMISSION.";

/** What OpenCode's built-in agents deny. A rule in the global config outranks that, even one that only asks. */
const BUILT_IN_DENIES: Readonly<Record<string, RegExp>> = {
  plan: /^edit$/,
  explore: /^edit$|\*$/,
  compaction: /./,
  summary: /./,
  title: /./,
};

export interface AskingConfig extends Pick<PluginSettings, 'added' | 'asks'> {
  readonly env: LaunchSpec['env'];
  /** What `OPENCODE_CONFIG_CONTENT` now holds. Undefined if it cannot be read. */
  readonly content: JsonObject | undefined;
  readonly mcpServers: readonly string[];
  /** The setting under which OpenCode still acts without asking. */
  readonly allows?: string | undefined;
  readonly warnings: readonly string[];
}

/**
 * By default OpenCode asks for nothing. `OPENCODE_PERMISSION` outranks its config files and could turn a deny into an
 * ask, so only the permissions that no file mentions are added. They hold without Belay's plugin, and so the built-in
 * agents' denies are repeated after them. The plugin puts both in their proper place, behind each agent's own rules.
 */
export async function makeOpenCodeAsk(spec: LaunchSpec): Promise<AskingConfig> {
  const { cwd, env } = spec;
  const texts = [...(await Promise.all(configFiles(cwd, env).map(readText))), env.OPENCODE_CONFIG_CONTENT];
  const configs = texts.flatMap((text) => (text?.trim() ? [parseSettings(text)] : []));
  const given = parseSettings(env.OPENCODE_PERMISSION ?? '{}');
  const content = env.OPENCODE_CONFIG_CONTENT?.trim() ? parseSettings(env.OPENCODE_CONFIG_CONTENT) : {};
  if (!given || !content || configs.includes(undefined)) {
    return { env, content, added: { global: [], agent: [] }, asks: {}, warnings: [UNREADABLE_CONFIG], mcpServers: [] };
  }
  const mcpServers = configs.flatMap((config) => Object.keys(objectIn(config?.mcp)).map(inToolName));
  const configured = [
    ...configs.map((config) => turnedOff(config?.tools)),
    ...configs.map((config) => asTable(config?.permission)),
    given,
  ].reduce((all, more) => ({
    ...all,
    ...more,
  }));
  const names = [...GUARDED, ...mcpServers.map((server) => `${server}_*`)];
  const mentioned = (name: string) =>
    Object.keys(configured).some((key) =>
      key.includes('*') ? name.startsWith(key.slice(0, key.indexOf('*'))) : key.startsWith(name.replace('*', '')),
    );
  const withheld = withinGrants(spec, configured);
  const added = names.filter((name) => !mentioned(name) && !(`${name}*` in withheld));
  const unasked = names.filter(
    (name) => mentioned(name) && (asTable(configured[name])['*'] ?? configured['*'] ?? 'allow') === 'allow',
  );
  const permission = { ...rules(added, 'ask'), ...given, ...withheld };
  const guarded = repeatingDenies(content, added);
  const asks = Object.entries(BUILT_IN_DENIES).map(([agent, denies]): [string, JsonObject] => [
    agent,
    rules(added.filter((name) => !denies.test(name)).map(ownKey), 'ask'),
  ]);
  return {
    env: { ...env, OPENCODE_PERMISSION: JSON.stringify(permission), OPENCODE_CONFIG_CONTENT: JSON.stringify(guarded) },
    content: guarded,
    added: { global: added, agent: added.map(ownKey) },
    asks: { '*': rules(added.map(ownKey), 'ask'), ...Object.fromEntries(asks) },
    allows: unasked.length > 0 ? `a config that allows ${unasked.join(', ')}` : undefined,
    warnings: [],
    mcpServers,
  };
}

const rules = (names: readonly string[], action: string): JsonObject =>
  Object.fromEntries(names.map((name) => [name, action]));

/** A key that matches just what the name does, and so does not replace a rule of the user's under that name. */
const ownKey = (name: string) => (name.endsWith('*') ? `${name}*` : `${name} *`);

function repeatingDenies(content: JsonObject, added: readonly string[]): JsonObject {
  const agents = objectIn(content.agent);
  const repeated = Object.entries(BUILT_IN_DENIES).map(([name, denies]): [string, JsonObject] => {
    const agent = objectIn(agents[name]);
    const denied = rules(added.filter((permission) => denies.test(permission)).map(ownKey), 'deny');
    return [name, { ...agent, permission: { ...denied, ...asTable(agent.permission) } }];
  });
  return { ...content, agent: { ...agents, ...Object.fromEntries(repeated) } };
}

/** The last matching rule wins, and a key that the user has set would keep its earlier place, so these end in `*`. */
function withinGrants(spec: LaunchSpec, configured: JsonObject): JsonObject {
  const denied = Object.entries(asTable(configured.bash ?? configured['*'])).filter(([, action]) => action === 'deny');
  return {
    ...(lacksGrant(spec, 'edit') && { 'edit*': 'deny' }),
    ...(lacksGrant(spec, 'command') && { 'bash*': { '*': 'ask', ...Object.fromEntries(denied) } }),
  };
}

/** `tools: { name: false }` is OpenCode's older way to deny, which any `permission` entry outranks. */
function turnedOff(tools: unknown): JsonObject {
  const names = Object.entries(objectIn(tools)).flatMap(([name, isOn]) => (isOn === false ? [name] : []));
  return Object.fromEntries(names.map((name) => [name === 'write' || name === 'patch' ? 'edit' : name, 'deny']));
}

/** A bare action such as `"deny"` is short for `{ "*": "deny" }`. */
function asTable(permission: unknown): JsonObject {
  return typeof permission === 'string' ? { '*': permission } : objectIn(permission);
}

/** The files that OpenCode reads. A later one overrides an earlier one. */
function configFiles(cwd: string, env: LaunchSpec['env']): string[] {
  const home = env.HOME ?? '/';
  const global = join(env.XDG_CONFIG_HOME ?? join(home, '.config'), 'opencode');
  const ancestors = [resolve(cwd)];
  for (let folder = resolve(cwd); folder !== dirname(folder); folder = dirname(folder))
    ancestors.unshift(dirname(folder));
  const folders = [...ancestors, ...[home, ...ancestors].map((folder) => join(folder, '.opencode'))];
  const filesIn = (folder: string) => FILES.map((name) => resolve(cwd, folder, name));
  return [
    join(global, 'config.json'),
    ...filesIn(global),
    ...(env.OPENCODE_CONFIG ? [resolve(cwd, env.OPENCODE_CONFIG)] : []),
    ...folders.flatMap(filesIn),
    ...(env.OPENCODE_CONFIG_DIR ? filesIn(env.OPENCODE_CONFIG_DIR) : []),
    ...filesIn('/etc/opencode'),
  ];
}
