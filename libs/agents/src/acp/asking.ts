import type { LaunchSpec } from '#domain/launch';
import { CommandLine } from '../common/command-line.js';
import { neverAsksWarning } from '../common/warnings.js';
import { makeOpenCodeAsk } from '../opencode/config.js';
import { makeKiloAsk } from './kilo.js';

const NOT_KNOWN_TO_ASK =
  "Belay does not know this agent, so it cannot make sure that it asks before it acts. Check the agent's own permission settings.";

interface Asking extends Pick<LaunchSpec, 'argv' | 'env'> {
  readonly warnings: readonly string[];
  /** Whether the client is to choose a mode that asks, once the session is open. */
  readonly setsMode: boolean;
}

/** Does what can be done before its start to make an agent ask. */
export async function makeAgentAsk(spec: LaunchSpec): Promise<Asking> {
  const named = (agent: string) => CommandLine.of(spec.argv, agent);
  const given = { argv: spec.argv, env: spec.env, warnings: [], setsMode: true };
  // The modes of these two choose a persona, and their config decides what they ask about.
  if (named('opencode')) {
    const { env, warnings, allows } = await makeOpenCodeAsk(spec);
    return { ...given, env, warnings: [...warnings, ...(allows ? [neverAsksWarning(allows)] : [])], setsMode: false };
  }
  if (named('kilo') ?? named('kilocode')) return { ...given, ...(await makeKiloAsk(spec)), setsMode: false };
  if (named('codex')) return { ...given, env: { ...spec.env, INITIAL_AGENT_MODE: 'read-only' } };
  return ['gemini', 'qwen', 'claude'].some(named) ? given : { ...given, warnings: [NOT_KNOWN_TO_ASK] };
}
