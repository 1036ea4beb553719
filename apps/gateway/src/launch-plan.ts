import { basename } from 'node:path';
import { type Config, DEFAULT_CONFIG } from '#contracts/config/config';
import { readConfig } from '#contracts/config/read-config';
import { recordingLimits } from '#contracts/config/recording-limits';
import { tightenFor } from '#contracts/config/repository-config';
import type { ConfigText, LaunchBody } from '#contracts/http';
import type { LaunchPlan, PlannedAgent } from '#contracts/services/shapes';
import { adapterFor } from '#domain/adapter-names';
import { DEFAULT_SIZE } from '#domain/launch';
import { AGENT_ID_CHARS_MAX } from '#domain/limits';
import { Refusal } from '#domain/refusals';
import type { Policies } from '#domain/run/events';

export function configOf(config: ConfigText | undefined): Config {
  return config ? readConfig(config.text, config.path) : DEFAULT_CONFIG;
}

export function planFor(body: LaunchBody, config: Config): LaunchPlan {
  const { env, size, followed } = body;
  const agents = agentsFor(body, config);
  if (agents.length === 0)
    throw new Refusal('request_invalid', 'There is no command to run, and the config has no agents.');
  const { patterns, secrets } = config;
  const recordingBytesMax = recordingLimits(config).fileBytes;
  return { agents, env, patterns, secrets, recordingBytesMax, size: size ?? DEFAULT_SIZE, followed: followed ?? false };
}

/** The config's policy, tightened for each agent by the file in its own folder. */
export function policiesFor(
  agents: readonly { readonly agentId: string; readonly cwd: string }[],
  config: Config,
): { policies: Policies; notices: string[] } {
  const { policy } = config;
  const own = agents.map(({ agentId, cwd }) => ({ agentId, ...tightenFor(cwd, policy) }));
  const tightened = own.filter((agent) => agent.policy !== policy).map(({ agentId, policy }) => ({ agentId, policy }));
  const notices = new Set([...config.notices, ...own.flatMap((agent) => agent.notices)]);
  return { policies: { policy, tightened }, notices: [...notices] };
}

function agentsFor({ command, cwd }: LaunchBody, config: Config): PlannedAgent[] {
  if (!command) {
    return config.agents.map(({ id, name, argv, env, adapter, ...agent }) => ({
      agentId: id,
      name,
      argv,
      env,
      adapter,
      cwd: agent.cwd ?? cwd,
    }));
  }
  const { argv } = command;
  const program = argv[0] ?? '';
  const agentId =
    command.name ??
    (basename(program)
      .replaceAll(/[\p{Cc}\s]/gu, '_')
      .slice(0, AGENT_ID_CHARS_MAX) ||
      'agent');
  return [{ agentId, name: agentId, argv, cwd, env: {}, adapter: command.adapter ?? adapterFor(program) }];
}
