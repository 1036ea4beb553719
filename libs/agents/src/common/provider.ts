import type { LaunchSpec } from '#domain/launch';
import { objectIn } from './json.js';
import type { ModelProviders } from './model-providers.js';

export type OwnCalls = ReadonlyMap<string, 'always' | 'at_start'>;

/** How a confined agent reaches its model, without its key and without a prompt. */
export interface ProviderDefinition {
  /** Its vendors' own hosts. A launch whose variables are not trusted reaches no other provider without a prompt. */
  readonly vendorHosts: readonly string[];
  /**
   * The hosts that it calls by itself and works without, which only a rule can open. Those that commands also use, such
   * as GitHub, count `at_start` alone, and are ordinary prompts from its first tool call on.
   */
  readonly ownCalls: OwnCalls;
  /**
   * Tells `providers` of each provider and key that the user has set up, and points the agent at Belay instead. It must
   * take no address from the project, where the agent could write one and have the key sent there.
   */
  reroute(launch: UsersLaunch, providers: ModelProviders): Promise<Rerouting>;
}

/** The agent's own command and variables, behind whatever wraps it. */
export interface UsersLaunch extends Pick<LaunchSpec, 'argv' | 'cwd' | 'env'> {
  /** The user's real home. */
  readonly home: string;
}

/** What must change besides the keys and base URLs, which are replaced wherever they are written. */
export interface Rerouting {
  readonly variables?: LaunchSpec['env'];
  /** Options that go before the user's. */
  readonly options?: readonly string[];
  /** Changes to the agent's copy of the user's files. One that the user lacks is made from an empty text. */
  readonly edits?: Readonly<Record<string, (text: string) => string>>;
  /** The hosts that this launch needs directly, as for a subscription's login. Their port 443 takes no prompt. */
  readonly openHosts?: readonly string[];
  /** Variables that its settings give it, which may name an upstream proxy. */
  readonly variablesInSettings?: LaunchSpec['env'];
  readonly warnings?: readonly string[];
}

/** The text values of a table in a settings file. */
export const variablesIn = (table: unknown): Record<string, string> =>
  Object.fromEntries(
    Object.entries(objectIn(table)).filter((entry): entry is [string, string] => typeof entry[1] === 'string'),
  );

export function ownCalls(always: string, atStart: string): OwnCalls {
  return new Map<string, 'always' | 'at_start'>([
    ...always.split(' ').map((host) => [host, 'always'] as const),
    ...atStart.split(' ').map((host) => [host, 'at_start'] as const),
  ]);
}
