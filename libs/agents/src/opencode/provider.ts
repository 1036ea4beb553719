import { dirname, join, resolve } from 'node:path';
import { objectIn, parseSettings, readSettings, readText, textIn, type JsonObject } from '../common/json.js';
import type { ModelProviders } from '../common/model-providers.js';
import { configHome, dataHome, within } from '../common/own-files.js';
import { ownCalls, type ProviderDefinition, type UsersLaunch } from '../common/provider.js';

/** The built-in providers that Belay stands in for: each one's base URL, and the variables that may hold its key. */
const BUILT_IN = new Map<string, readonly [string, ...string[]]>([
  ['anthropic', ['https://api.anthropic.com/v1', 'ANTHROPIC_API_KEY']],
  ['cerebras', ['https://api.cerebras.ai/v1', 'CEREBRAS_API_KEY']],
  ['deepseek', ['https://api.deepseek.com', 'DEEPSEEK_API_KEY']],
  ['fireworks-ai', ['https://api.fireworks.ai/inference/v1', 'FIREWORKS_API_KEY']],
  [
    'google',
    [
      'https://generativelanguage.googleapis.com/v1beta',
      'GOOGLE_GENERATIVE_AI_API_KEY',
      'GEMINI_API_KEY',
      'GOOGLE_API_KEY',
    ],
  ],
  ['groq', ['https://api.groq.com/openai/v1', 'GROQ_API_KEY']],
  ['mistral', ['https://api.mistral.ai/v1', 'MISTRAL_API_KEY']],
  ['moonshotai', ['https://api.moonshot.ai/v1', 'MOONSHOT_API_KEY']],
  ['openai', ['https://api.openai.com/v1', 'OPENAI_API_KEY']],
  ['openrouter', ['https://openrouter.ai/api/v1', 'OPENROUTER_API_KEY']],
  ['togetherai', ['https://api.together.xyz/v1', 'TOGETHER_API_KEY']],
  ['xai', ['https://api.x.ai/v1', 'XAI_API_KEY']],
  ['zai', ['https://api.z.ai/api/paas/v4', 'ZHIPU_API_KEY']],
]);
const URL_VARIABLES = new Map([
  ['anthropic', 'ANTHROPIC_BASE_URL'],
  ['openai', 'OPENAI_BASE_URL'],
]);
const LOGIN_HOSTS = new Map([
  ['openai', ['chatgpt.com', 'auth.openai.com']],
  ['github-copilot', ['api.githubcopilot.com']],
]);
/** Its own service, whose models each have a base URL of their own. It is what OpenCode uses with no set-up. */
const ZEN_HOST = 'opencode.ai';

interface Configured {
  readonly baseUrl?: string | undefined;
  readonly key?: string | undefined;
}

export const opencodeProvider: ProviderDefinition = {
  vendorHosts: [
    ...Array.from(BUILT_IN.values(), ([url]) => new URL(url).host),
    ...[...LOGIN_HOSTS.values()].flat(),
    ZEN_HOST,
  ],
  ownCalls: ownCalls('models.dev models.opencode.ai', 'registry.npmjs.org github.com api.github.com'),

  async reroute(launch, providers) {
    const { env, home } = launch;
    const configured = await configuredProviders(launch, providers);
    const logins = (await readSettings(join(dataHome(home, env), 'opencode/auth.json'))) ?? {};
    const rerouted: Record<string, JsonObject> = {};
    const [openHosts, exposed]: [string[], string[]] = [[], []];
    for (const id of new Set([...BUILT_IN.keys(), ...configured.keys(), ...Object.keys(logins)])) {
      const [usualUrl, ...names] = BUILT_IN.get(id) ?? [];
      const [own, login] = [configured.get(id), objectIn(logins[id])];
      const keys = {
        [`${id}-config`]: own?.key,
        [`${id}-login`]: login.type === 'api' ? textIn(login.key) : undefined,
        ...Object.fromEntries(names.map((name) => [name, env[name]])),
      };
      const hasKey = Object.values(keys).some(Boolean);
      const baseUrl = own?.baseUrl ?? (hasKey ? (textIn(env[URL_VARIABLES.get(id) ?? '']) ?? usualUrl) : undefined);
      if (login.type === 'oauth' && !own?.baseUrl) {
        openHosts.push(...(LOGIN_HOSTS.get(id) ?? []));
        for (const [source, key] of Object.entries(keys)) if (key) providers.withhold(source, key);
      } else if (baseUrl && URL.canParse(baseUrl)) {
        const baseURL = providers.serve(`the baseURL of OpenCode's provider ${id}`, baseUrl, keys);
        const apiKey = own?.key && providers.withhold(`${id}-config`, own.key);
        rerouted[id] = { baseURL, ...(apiKey && { apiKey }) };
      } else if (hasKey) exposed.push(id);
    }

    const content = parseSettings(env.OPENCODE_CONFIG_CONTENT?.trim() || '{}');
    const usesZen =
      Object.keys(rerouted).length + openHosts.length === 0 || 'opencode' in logins || env.OPENCODE_API_KEY;
    return {
      variables: {
        // Its installation is read-only here.
        OPENCODE_DISABLE_AUTOUPDATE: '1',
        ...(content && { OPENCODE_CONFIG_CONTENT: JSON.stringify(withOptions(content, rerouted)) }),
      },
      openHosts: [...openHosts, ...(usesZen ? [ZEN_HOST] : [])],
      warnings: exposed.map(
        (id) =>
          `Anything in the sandbox can read the key of OpenCode's provider ${id}, whose address Belay does not know. Set its options.baseURL in your own opencode.json.`,
      ),
    };
  },
};

/** From the user's own config, where a later file outranks an earlier one. */
async function configuredProviders({ env, home, cwd }: UsersLaunch, providers: ModelProviders) {
  const files = [
    ...within(join(configHome(home, env), 'opencode'), 'config.json opencode.json opencode.jsonc'),
    ...within(join(home, '.opencode'), 'opencode.json opencode.jsonc'),
  ];
  const configs = [
    ...(await Promise.all(files.map(async (file) => [dirname(file), await readSettings(file)] as const))),
    [cwd, parseSettings(env.OPENCODE_CONFIG_CONTENT ?? '')] as const,
  ];
  const configured = new Map<string, Configured>();
  for (const [folder, config] of configs) {
    const valueOf = async (written: unknown) => {
      const text = textIn(written)?.replaceAll(/\{env:([^}]+)\}/g, (_, name: string) => env[name] ?? '');
      const file = /^\{file:(.+)\}$/.exec(text ?? '')?.[1];
      return textIn(file ? (await readText(resolve(folder, file.replace(/^~(?=\/)/, home))))?.trim() : text);
    };
    for (const [id, table] of Object.entries(objectIn(config?.provider))) {
      const { options, api, env: names } = objectIn(table);
      const { baseURL, apiKey } = objectIn(options);
      const earlier = configured.get(id);
      const baseUrl = (await valueOf(baseURL)) ?? earlier?.baseUrl ?? (await valueOf(api));
      const key =
        (await valueOf(apiKey)) ??
        [names]
          .flat()
          .map((name) => env[String(name)])
          .find(Boolean);
      if (key && earlier?.key) providers.withhold(`${id}-outranked`, earlier.key);
      // OpenCode refuses a config that names a file which is not there.
      if (textIn(apiKey)?.startsWith('{file:') && (baseUrl ?? BUILT_IN.has(id)))
        providers.withhold(`${id}-file`, String(apiKey));
      configured.set(id, { baseUrl, key: key ?? earlier?.key });
    }
  }
  return configured;
}

function withOptions(content: JsonObject, optionsById: Readonly<Record<string, JsonObject>>): JsonObject {
  const given = objectIn(content.provider);
  const changed = Object.entries(optionsById).map(([id, options]) => {
    const provider = objectIn(given[id]);
    return [id, { ...provider, options: { ...objectIn(provider.options), ...options } }] as const;
  });
  return changed.length > 0 ? { ...content, provider: { ...given, ...Object.fromEntries(changed) } } : content;
}
