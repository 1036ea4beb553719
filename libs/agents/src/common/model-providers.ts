import { hash } from 'node:crypto';
import { LaunchRefused } from './launch.js';

/** The only headers in which a placeholder becomes the key. A provider might echo any other. */
export const KEY_HEADERS: readonly string[] = ['authorization', 'x-api-key', 'x-goog-api-key', 'api-key'];

const PREFIX = 'belay-placeholder-';
const PLACEHOLDER = new RegExp(String.raw`${PREFIX}[\w-]+`);
/** A shorter key, such as the `ollama` that a local server takes, may also be an ordinary word. */
const DISTINCTIVE_CHARS = 16;
const IS_SET_TO = String.raw`\w*\\?["']?\s*[:=]\s*\\?["']?`;
const VALUE_ENDS = String.raw`(?=[\\"'\s,;}]|$)`;

export interface Provider {
  /** Its real base URL. */
  readonly url: URL;
  /** Replaces a placeholder by this provider's key. */
  withKey(value: string): string;
}

/** Keys by where they were found, such as a variable's name. One that is blank or undefined is left out. */
export type Keys = Readonly<Record<string, string | undefined>>;

const literally = (text: string) => text.replaceAll(/[$()*+.?[\\\]^{|}]/g, String.raw`\$&`);

/** One launch's model providers and keys, and what stands for them in its sandbox. */
export class ModelProviders {
  /** Each provider's keys are by their placeholders. */
  readonly #providers = new Map<string, { url: URL; keys: Map<string, string> }>();
  readonly #placeholders = new Map<string, string>();
  readonly #insideUrls = new Map<string, string>();

  /** `endpoint` is the origin, inside the sandbox, at which Belay takes requests for them. */
  constructor(private readonly endpoint: string) {}

  get urls(): URL[] {
    return Array.from(this.#providers.values(), ({ url }) => url);
  }

  /** With their placeholders, longest first, since one may begin with another. */
  get distinctiveKeys(): ReadonlyMap<string, string> {
    const distinctive = [...this.#placeholders].filter(([key]) => key.length >= DISTINCTIVE_CHARS);
    return new Map(distinctive.sort(([one], [other]) => other.length - one.length));
  }

  /** Returns the base URL that the agent is to use. `setting` names where the real one came from, for an error. */
  serve(setting: string, baseUrl: string, keys: Keys): string {
    const url = URL.parse(baseUrl);
    if (!url || !/^https?:$/.test(url.protocol))
      throw new LaunchRefused(`The agent was not launched, because ${setting} is not an http:// or https:// URL.`);
    // The agent's home lasts between launches, so what stands for a provider or a key must not change.
    const id = hash('sha256', url.origin + url.pathname).slice(0, 12);
    const provider = this.#providers.get(id) ?? { url, keys: new Map<string, string>() };
    this.#providers.set(id, provider);
    for (const [source, key] of Object.entries(keys)) {
      if (key?.trim()) provider.keys.set(this.withhold(source, key), key.trim());
    }
    this.#insideUrls.set(baseUrl, `${this.endpoint}/${id}`);
    return `${this.endpoint}/${id}`;
  }

  /** Keeps a key out of the sandbox, whether or not a provider is to get it. Returns its placeholder. */
  withhold(source: string, key: string): string {
    const named = PREFIX + source.toLowerCase().replaceAll(/[^a-z\d]/g, '-');
    let placeholder = this.#placeholders.get(key.trim());
    for (let count = 1; placeholder === undefined; count++) {
      const free = count === 1 ? named : `${named}-${count}`;
      if (![...this.#placeholders.values()].includes(free)) placeholder = free;
    }
    if (key.trim()) this.#placeholders.set(key.trim(), placeholder);
    return placeholder;
  }

  /** A key that fails the test stays out of the sandbox, and is not sent to that provider either. */
  sendOnly(maySend: (url: URL, key: string) => boolean): void {
    for (const { url, keys } of this.#providers.values()) {
      for (const [placeholder, key] of keys) if (!maySend(url, key)) keys.delete(placeholder);
    }
  }

  isPlaceholder(value: string): boolean {
    return value.includes(PREFIX);
  }

  withId(id: string): Provider | undefined {
    const provider = this.#providers.get(id);
    if (!provider) return undefined;
    const { url, keys } = provider;
    // A login file from an earlier launch may hold a placeholder that this one did not make.
    const [usual] = keys.values();
    return { url, withKey: (value) => value.replace(PLACEHOLDER, (found) => keys.get(found) ?? usual ?? found) };
  }

  hideKeys(text: string): string {
    let hidden = text;
    for (const [key, placeholder] of this.distinctiveKeys) {
      for (const spelling of [key, key.replaceAll('/', String.raw`\/`)])
        hidden = hidden.replaceAll(spelling, placeholder);
    }
    for (const [key, placeholder] of this.#placeholders) {
      hidden = replaceValue(hidden, `(?:key|token|authorization)${IS_SET_TO}(?:Bearer )?`, key, placeholder);
    }
    return hidden;
  }

  /** A settings file, an argument or a `NAME=value` as the agent is to have it. */
  forInside(text: string): string {
    let changed = this.hideKeys(text);
    for (const [real, inside] of this.#insideUrls)
      changed = replaceValue(changed, `base_?url${IS_SET_TO}`, real, inside);
    return changed;
  }
}

function replaceValue(text: string, name: string, value: string, replacement: string): string {
  if (!text.includes(value)) return text;
  return text.replaceAll(new RegExp(`(${name})${literally(value)}${VALUE_ENDS}`, 'gi'), `$1${replacement}`);
}
