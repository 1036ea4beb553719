import { dirname, join, resolve } from 'node:path';
import type { LaunchSpec } from '#domain/launch';
import { neverAsksWarning } from '../common/warnings.js';
import { objectIn, parseSettings, readText, type JsonObject } from '../common/json.js';
import { lacksGrant } from '../common/task.js';

const GUARDED = ['bash', 'edit', 'webfetch'];
const FILES = ['opencode.json', 'opencode.jsonc'];
const UNREADABLE_CONFIG =
  "OpenCode's config could not be read, so OpenCode may act without asking. Check the JSON in its opencode.json files, OPENCODE_CONFIG_CONTENT and OPENCODE_PERMISSION.";

/**
 * By default OpenCode asks for nothing. `OPENCODE_PERMISSION` outranks its config files and could turn a deny into an
 * ask, so only the permissions that no file mentions are added.
 */
export async function makeOpenCodeAsk(spec: LaunchSpec) {
  const { cwd, env } = spec;
  const texts = [...(await Promise.all(configFiles(cwd, env).map(readText))), env.OPENCODE_CONFIG_CONTENT];
  const configs = texts.flatMap((text) => (text?.trim() ? [parseSettings(text)] : []));
  const given = parseSettings(env.OPENCODE_PERMISSION ?? '{}');
  if (!given || configs.includes(undefined)) {
    return { env, warnings: [UNREADABLE_CONFIG], mcpServers: [] };
  }
  const mcpServers = configs.flatMap((config) =>
    Object.keys(objectIn(config?.mcp)).map((name) => name.replace(/[^\w-]/g, '_')),
  );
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
  const added = Object.fromEntries(names.filter((name) => !mentioned(name)).map((name) => [name, 'ask']));
  const unasked = names.filter(
    (name) => !(name in added) && (asTable(configured[name])['*'] ?? configured['*'] ?? 'allow') === 'allow',
  );
  return {
    env: { ...env, OPENCODE_PERMISSION: JSON.stringify({ ...added, ...given, ...withinGrants(spec, configured) }) },
    warnings: unasked.length > 0 ? [neverAsksWarning(`a config that allows ${unasked.join(', ')}`)] : [],
    mcpServers,
  };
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
  ];
}
