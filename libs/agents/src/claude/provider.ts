import { realpath } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { isInside } from '#domain/policy/path-glob';
import { CommandLine } from '../common/command-line.js';
import { listIn, objectIn, parseObject, parseSettings, readSettings, textIn, type JsonObject } from '../common/json.js';
import { ownCalls, variablesIn, type ProviderDefinition, type UsersLaunch } from '../common/provider.js';

const API_HOST = 'api.anthropic.com';
const LOGIN_HOSTS = ['claude.ai', 'platform.claude.com', 'console.anthropic.com'];
const KEY_VARIABLES = ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN'];
/** Claude remembers that a key was approved by this many of its last characters. */
const TAIL_CHARS = 20;
const PROXY = /^(?:https?|all|no)_proxy$/i;
const HELPER_INSIDE = "Claude's apiKeyHelper runs in the sandbox, so anything there can get the key that it prints.";

export const claudeProvider: ProviderDefinition = {
  vendorHosts: [API_HOST, ...LOGIN_HOSTS],
  ownCalls: ownCalls(
    'downloads.claude.ai statsig.anthropic.com mcp-proxy.anthropic.com http-intake.logs.us5.datadoghq.com',
    `${API_HOST} github.com api.github.com raw.githubusercontent.com registry.npmjs.org storage.googleapis.com`,
  ),

  async reroute(launch, providers) {
    const { env, home } = launch;
    const settingsFile = join(env.CLAUDE_CONFIG_DIR || join(home, '.claude'), 'settings.json');
    const stateFile = join(env.CLAUDE_CONFIG_DIR || home, '.claude.json');
    const [state, settings, flag] = await Promise.all([
      readSettings(stateFile),
      readSettings(settingsFile),
      settingsOfFlag(launch),
    ]);
    const inSettings = [state, settings, flag].map((each) => variablesIn(each?.env));
    // Weakest first.
    const sources = [env, ...inSettings];
    const keys = Object.fromEntries([
      ...sources.flatMap((source, at) => KEY_VARIABLES.map((name) => [`${name}-${at}`, source[name]] as const)),
      ['login', textIn(state?.primaryApiKey)] as const,
    ]);
    const hasKey = Object.values(keys).some(Boolean);
    const baseUrl = sources.map((source) => source.ANTHROPIC_BASE_URL).findLast(Boolean);
    const inside = (hasKey || baseUrl) && providers.serve('ANTHROPIC_BASE_URL', baseUrl ?? `https://${API_HOST}`, keys);

    const tails = new Map(
      Object.entries(keys).flatMap(([source, key]) =>
        key ? [[key.trim().slice(-TAIL_CHARS), providers.withhold(source, key).slice(-TAIL_CHARS)] as const] : [],
      ),
    );
    return {
      variables: {
        // Its installation and its plugins are read-only here.
        DISABLE_AUTOUPDATER: '1',
        CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL: '1',
        ...(inside && { ANTHROPIC_BASE_URL: inside }),
      },
      edits: {
        ...(state && { [stateFile]: editing((all) => withTails(withoutProxy(all), tails)) }),
        ...(Object.keys(objectIn(settings?.env)).some((name) => PROXY.test(name)) && {
          [settingsFile]: editing(withoutProxy),
        }),
      },
      openHosts: baseUrl ? [] : [API_HOST, ...(hasKey ? [] : LOGIN_HOSTS)],
      variablesInSettings: inSettings.reduce((all, more) => ({ ...all, ...more })),
      warnings: (settings?.apiKeyHelper ?? flag?.apiKeyHelper) ? [HELPER_INSIDE] : [],
    };
  },
};

/** Of a file in the project only the keys count, since the agent may have written it. */
async function settingsOfFlag({ argv, cwd }: UsersLaunch): Promise<JsonObject | undefined> {
  const value = CommandLine.of(argv, 'claude')?.value('--settings');
  if (value === undefined || value.trimStart().startsWith('{')) return parseObject(value ?? '');
  const path = resolve(cwd, value);
  const settings = await readSettings(path);
  if (!settings || !(isInside(cwd, path) || isInside(await realpath(cwd), await realpath(path)))) return settings;
  return { ...settings, env: Object.fromEntries(KEY_VARIABLES.map((name) => [name, objectIn(settings.env)[name]])) };
}

const editing = (change: (settings: JsonObject) => JsonObject) => (text: string) =>
  JSON.stringify(change(parseSettings(text) ?? {}));

/** A variable in its settings would outrank the one that names Belay's proxy. */
function withoutProxy(settings: JsonObject): JsonObject {
  const kept = Object.entries(objectIn(settings.env)).filter(([name]) => !PROXY.test(name));
  return settings.env ? { ...settings, env: Object.fromEntries(kept) } : settings;
}

/** The placeholder is approved or rejected as its key was, and the ends of other keys are left out. */
function withTails(state: JsonObject, tails: ReadonlyMap<string, string>): JsonObject {
  const answers = Object.entries(objectIn(state.customApiKeyResponses)).map(
    ([answer, list]) => [answer, listIn(list).flatMap((tail) => tails.get(String(tail)) ?? [])] as const,
  );
  return answers.length > 0 ? { ...state, customApiKeyResponses: Object.fromEntries(answers) } : state;
}
