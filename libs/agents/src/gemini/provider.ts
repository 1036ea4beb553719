import { join } from 'node:path';
import { parseEnv } from 'node:util';
import { objectIn, parseSettings, readSettings, readText, textIn, type JsonObject } from '../common/json.js';
import { ownCalls, variablesIn, type ProviderDefinition } from '../common/provider.js';
import { storedKey } from './stored-key.js';

const API_HOST = 'generativelanguage.googleapis.com';
const LOGIN_HOSTS = ['cloudcode-pa.googleapis.com', 'oauth2.googleapis.com'];
const WITH_KEY = 'gemini-api-key';

export const geminiProvider: ProviderDefinition = {
  vendorHosts: [API_HOST, ...LOGIN_HOSTS],
  ownCalls: ownCalls('play.googleapis.com', 'registry.npmjs.org github.com api.github.com'),

  async reroute({ env: given, home: usersHome }, providers) {
    const home = given.GEMINI_CLI_HOME || usersHome;
    const settingsFile = join(home, '.gemini/settings.json');
    const inFile = variablesIn(
      parseEnv((await readText(join(home, '.gemini/.env'))) ?? (await readText(join(home, '.env'))) ?? ''),
    );
    const env = { ...inFile, ...given };
    const chosen = textIn(authIn((await readSettings(settingsFile)) ?? {}).selectedType);
    const method = chosen ?? methodIn(env);
    const key = env.GEMINI_API_KEY || (method === WITH_KEY ? await storedKey(join(home, '.gemini')) : undefined);
    const keys = { GEMINI_API_KEY: key, dotenv: inFile.GEMINI_API_KEY };
    // Vertex AI takes its key from this one, at an address that Belay does not stand in for.
    const unused = method === 'vertex-ai' ? {} : { GOOGLE_API_KEY: env.GOOGLE_API_KEY, other: inFile.GOOGLE_API_KEY };
    for (const [source, each] of Object.entries({ ...keys, ...unused })) if (each) providers.withhold(source, each);

    const baseUrl = textIn(env.GOOGLE_GEMINI_BASE_URL);
    if (!(method === WITH_KEY && key) && !baseUrl)
      return { openHosts: method === WITH_KEY ? [API_HOST] : LOGIN_HOSTS, variablesInSettings: inFile };
    const inside = providers.serve('GOOGLE_GEMINI_BASE_URL', baseUrl ?? `https://${API_HOST}`, keys);
    return {
      variables: {
        GOOGLE_GEMINI_BASE_URL: inside,
        ...(key && { GEMINI_API_KEY: providers.withhold('GEMINI_API_KEY', key) }),
      },
      // With a base URL and no chosen method, Gemini picks one that it then refuses as invalid.
      edits: chosen || method !== WITH_KEY ? {} : { [settingsFile]: choosingKey },
      variablesInSettings: inFile,
    };
  },
};

const authIn = (settings: JsonObject) => objectIn(objectIn(settings.security).auth);

function methodIn(env: Readonly<Record<string, string>>): string {
  if (env.GOOGLE_GENAI_USE_GCA === 'true') return 'oauth-personal';
  return env.GOOGLE_GENAI_USE_VERTEXAI === 'true' ? 'vertex-ai' : WITH_KEY;
}

/** Settings that cannot be read stay as they are, for Gemini to report. */
function choosingKey(text: string): string {
  const settings = parseSettings(text.trim() || '{}');
  if (!settings) return text;
  const auth = { ...authIn(settings), selectedType: WITH_KEY };
  return JSON.stringify({ ...settings, security: { ...objectIn(settings.security), auth } });
}
