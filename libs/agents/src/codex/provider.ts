import { join } from 'node:path';
import { parse } from 'smol-toml';
import { ignoringErrors } from '#platform/errors';
import { CommandLine } from '../common/command-line.js';
import { objectIn, readSettings, readText, textIn, type JsonObject } from '../common/json.js';
import { LaunchRefused } from '../common/launch.js';
import { KEY_HEADERS, type Keys } from '../common/model-providers.js';
import { ownCalls, variablesIn, type ProviderDefinition, type UsersLaunch } from '../common/provider.js';
import { isHeadless, settingsOf } from './arguments.js';

const API_URL = 'https://api.openai.com/v1';
const LOGIN_HOSTS = ['chatgpt.com', 'auth.openai.com'];

export const codexProvider: ProviderDefinition = {
  vendorHosts: ['api.openai.com', ...LOGIN_HOSTS],
  ownCalls: ownCalls(
    'ab.chatgpt.com chatgpt.com',
    'github.com api.github.com codeload.github.com raw.githubusercontent.com registry.npmjs.org',
  ),

  async reroute({ argv, env, home }, providers) {
    const folder = env.CODEX_HOME || join(home, '.codex');
    const command = CommandLine.of(argv, 'codex');
    const layers = [
      await readConfig(join(folder, 'config.toml')),
      ...(command ? settingsOf(command) : []).map(asTable),
    ];
    const config = layers.reduce(merged);
    const login = (await readSettings(join(folder, 'auth.json'))) ?? {};
    const { CODEX_API_KEY, OPENAI_API_KEY } = env;
    const ownKeys = { login: textIn(login.OPENAI_API_KEY), CODEX_API_KEY, OPENAI_API_KEY };
    for (const [source, key] of Object.entries(ownKeys)) if (key) providers.withhold(source, key);

    const variables: Record<string, string> = {};
    for (const [id, table] of Object.entries(objectIn(config.model_providers))) {
      const provider = objectIn(table);
      const inVariables = keysInVariables(provider, env);
      const keys = { ...inVariables, ...keysInConfig(id, provider), ...(provider.requires_openai_auth ? ownKeys : {}) };
      const baseUrl = textIn(provider.base_url);
      if (baseUrl) providers.serve(`model_providers.${id}.base_url`, baseUrl, keys);
      for (const [source, key] of Object.entries(keys)) {
        if (key && source in inVariables) variables[source] = providers.withhold(source, key);
        else if (key) providers.withhold(source, key);
      }
    }

    const keyOutranksLogin = login.auth_mode === 'apikey' || (CODEX_API_KEY && command && isHeadless(command));
    const usesChatGpt = Boolean(login.tokens) && !keyOutranksLogin;
    const baseUrl = textIn(config.openai_base_url) ?? textIn(env.OPENAI_BASE_URL);
    const usesKey = !usesChatGpt && Object.values(ownKeys).some(Boolean);
    const inside =
      (usesKey || baseUrl) && providers.serve('openai_base_url', baseUrl ?? API_URL, usesKey ? ownKeys : {});
    const isBuiltIn = (config.model_provider ?? 'openai') === 'openai';
    // A wrapper script may not pass options on.
    const needsSetting = inside && !command && config.openai_base_url === undefined;
    return {
      variables,
      edits: needsSetting ? { [join(folder, 'config.toml')]: (text) => `openai_base_url = "${inside}"\n${text}` } : {},
      options: inside ? ['-c', `openai_base_url="${inside}"`] : [],
      openHosts: usesChatGpt || (isBuiltIn && !inside) ? LOGIN_HOSTS : [],
    };
  },
};

/** A file that cannot be read may hold a key, which would then go into the sandbox. */
async function readConfig(file: string): Promise<JsonObject> {
  const text = (await readText(file)) ?? '';
  const config = ignoringErrors(() => parse(text, { integersAsBigInt: 'asNeeded' }));
  if (config) return config;
  throw new LaunchRefused(`codex was not launched, because ${file} is not valid TOML. Run codex alone to see where.`);
}

/** Codex takes a value that is not TOML for a string. */
function asTable(setting: string): JsonObject {
  const quoted = setting.replace(/=\s*(.*)/s, (_, value: string) => `=${JSON.stringify(value)}`);
  return ignoringErrors(() => parse(setting)) ?? ignoringErrors(() => parse(quoted)) ?? {};
}

function merged(under: JsonObject, over: JsonObject): JsonObject {
  const values = Object.entries(over).map(
    ([key, value]) => [key, objectIn(value) === value ? merged(objectIn(under[key]), objectIn(value)) : value] as const,
  );
  return { ...under, ...Object.fromEntries(values) };
}

const keyHeadersIn = (table: unknown) =>
  Object.entries(variablesIn(table)).filter(([header]) => KEY_HEADERS.includes(header.toLowerCase()));

function keysInVariables(provider: JsonObject, env: UsersLaunch['env']): Keys {
  const names = [
    textIn(provider.env_key) ?? [],
    keyHeadersIn(provider.env_http_headers).map(([, name]) => name),
  ].flat();
  return Object.fromEntries(names.map((name) => [name, env[name]]));
}

function keysInConfig(id: string, provider: JsonObject): Keys {
  const inHeaders = keyHeadersIn(provider.http_headers).map(
    ([header, value]) => [`${id}-${header}`, value.replace(/^Bearer /, '')] as const,
  );
  return { [`${id}-token`]: textIn(provider.experimental_bearer_token), ...Object.fromEntries(inHeaders) };
}
