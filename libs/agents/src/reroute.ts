import type { LaunchSpec } from '#domain/launch';
import { CommandLine } from './common/command-line.js';
import type { ModelProviders } from './common/model-providers.js';
import type { ProviderDefinition, Rerouting } from './common/provider.js';
import { filesOf } from './own-files.js';
import { loadAgent } from './registry.js';
import { unwrap } from './unwrap.js';

export interface Rerouted
  extends Required<Omit<Rerouting, 'variables' | 'options'>>, Pick<ProviderDefinition, 'vendorHosts' | 'ownCalls'> {
  /** The launch with placeholders for its keys, and with Belay in the place of its providers. */
  readonly spec: LaunchSpec;
}

/** Prepares a confined launch to reach its model through Belay. */
export async function reroute(given: LaunchSpec, home: string, providers: ModelProviders): Promise<Rerouted> {
  const { owner } = await filesOf(given);
  const { provider } = await loadAgent(owner);
  const unwrapped = unwrap(given);
  const own = unwrapped.spec;
  const { variables, options = [], ...more } = (await provider?.reroute({ ...own, home }, providers)) ?? {};

  const command = options.length > 0 ? CommandLine.of(own.argv, owner) : undefined;
  // No variable changes here, so no file is asked for.
  const noFile = () => Promise.resolve('');
  const { argv } = command
    ? await unwrapped.wrap({ argv: command.with(...options).argv, env: own.env }, noFile)
    : given;
  const inside = ([name, value]: [string, string]) =>
    [name, providers.forInside(`${name}=${value}`).slice(name.length + 1)] as const;
  const env = Object.fromEntries(Object.entries({ ...given.env, ...variables }).map(inside));
  const exposed = Object.keys(env).filter(
    (name) => name.endsWith('_API_KEY') && env[name] && !providers.isPlaceholder(env[name]),
  );
  return {
    edits: {},
    openHosts: [],
    variablesInSettings: {},
    ...more,
    spec: { ...given, argv: argv.map((word) => providers.forInside(word)), env },
    vendorHosts: provider?.vendorHosts ?? [],
    ownCalls: provider?.ownCalls ?? new Map(),
    warnings: [...(more.warnings ?? []), ...(exposed.length > 0 ? [exposedWarning(exposed)] : [])],
  };
}

function exposedWarning(names: readonly string[]): string {
  return `Anything in the sandbox can read ${names.join(', ')}, since Belay keeps out only the keys of the agent's own model. Unset what it does not need.`;
}
