import { dirname, join, resolve } from 'node:path';
import type { LaunchSpec } from '#domain/launch';
import { objectIn, parseSettings, readText, type JsonObject } from '../common/json.js';

const GUARDED = ['bash', 'edit', 'webfetch'];
const FILES = ['opencode.json', 'opencode.jsonc', 'kilo.json', 'kilo.jsonc'];
const UNREADABLE =
  "Kilo's config could not be read, so Kilo may act without asking. Check the JSON in its kilo.json files, KILO_CONFIG_CONTENT and KILO_PERMISSION.";

/**
 * Kilo writes an allow for every command into its user's config, so an allow there is no sign of their wish.
 * `KILO_PERMISSION` outranks the config, and so must repeat its denies.
 */
export async function makeKiloAsk({ cwd, env }: LaunchSpec): Promise<{ env: LaunchSpec['env']; warnings: string[] }> {
  const texts = [...(await Promise.all(configFiles(cwd, env).map(readText))), env.KILO_CONFIG_CONTENT];
  const configs = texts.flatMap((text) => (text?.trim() ? [parseSettings(text)] : []));
  const given = parseSettings(env.KILO_PERMISSION ?? '{}');
  if (!given || configs.includes(undefined)) return { env, warnings: [UNREADABLE] };
  const permissions = [...configs.map((config) => asTable(config?.permission)), given];
  const rulesFor = (tool: string) => {
    const rules = ['*', tool].flatMap((key) => permissions.flatMap((each) => Object.entries(asTable(each[key]))));
    const asked = rules.map(([pattern, action]) => [pattern, action === 'deny' ? action : 'ask'] as const);
    return { '*': 'ask', ...Object.fromEntries(asked) };
  };
  // The last matching rule wins, and a key that the user has set would keep its earlier place, so these end in `*`.
  const asking = Object.fromEntries(GUARDED.map((tool) => [`${tool}*`, rulesFor(tool)]));
  return { env: { ...env, KILO_PERMISSION: JSON.stringify({ ...given, ...asking }) }, warnings: [] };
}

/** A bare action such as `"deny"` is short for `{ "*": "deny" }`. */
function asTable(permission: unknown): JsonObject {
  return typeof permission === 'string' ? { '*': permission } : objectIn(permission);
}

/** A later file overrides an earlier one. */
function configFiles(cwd: string, env: LaunchSpec['env']): string[] {
  const home = env.HOME ?? '/';
  const global = join(env.XDG_CONFIG_HOME ?? join(home, '.config'), 'kilo');
  const ancestors = [resolve(cwd)];
  for (let folder = resolve(cwd); folder !== dirname(folder); folder = dirname(folder))
    ancestors.unshift(dirname(folder));
  const hidden = [home, ...ancestors].flatMap((folder) => [join(folder, '.kilocode'), join(folder, '.kilo')]);
  const filesIn = (folder: string) => FILES.map((name) => resolve(cwd, folder, name));
  return [
    join(global, 'config.json'),
    ...filesIn(global),
    ...(env.KILO_CONFIG ? [resolve(cwd, env.KILO_CONFIG)] : []),
    ...[...ancestors, ...hidden].flatMap(filesIn),
    ...(env.KILO_CONFIG_DIR ? filesIn(env.KILO_CONFIG_DIR) : []),
  ];
}
