import { basename } from 'node:path';
import type { AgentConfig, Config } from '#config/config';
import { recordingLimits } from '#config/recording-limits';
import type { CommandToRun, LaunchBody } from '#contracts/api/http';
import type { LaunchManifest, ManifestAgent } from '#contracts/messages/common';
import { adapterFor } from '#agents/adapter-for';
import { TASK_ADAPTERS } from '#agents/registry';
import { DEFAULT_SIZE } from '#domain/launch';
import { Refusal } from '#domain/refusals';
import { AGENT_ID_CHARS_MAX } from '#domain/limits';
import { GATE_EVENT } from '#domain/run/model/hook';
import type { SandboxConfig } from '#domain/sandbox/settings';

/** Where and how a caller wants agents to run. Without an `env`, they get the runner's. */
export type LaunchSettings = Pick<
  LaunchBody,
  'cwd' | 'size' | 'followed' | 'once' | 'pipes' | 'maxTokens' | 'maxCostUsd'
> &
  Partial<Pick<LaunchBody, 'env'>>;

export function manifestFor(
  agents: readonly AgentConfig[],
  config: Config,
  { cwd, env, size, followed, once, pipes, maxTokens, maxCostUsd }: LaunchSettings,
): LaunchManifest {
  return {
    agents: agents.map(({ id, name, argv, adapter, ...agent }) => {
      return {
        agentId: id,
        name,
        argv,
        adapter,
        env: agent.env,
        cwd: agent.cwd ?? cwd,
        ...(once && { once }),
        ...(pipes && { pipes }),
        ...((maxTokens ?? maxCostUsd) && { limited: true }),
      };
    }),
    env: env ?? null,
    cwd,
    hooks: config.hooks,
    ...(config.hooks.some(({ event }) => event === GATE_EVENT) && { hasGateHooks: true }),
    patterns: config.patterns,
    secrets: config.secrets,
    recordingBytesMax: recordingLimits(config).fileBytes,
    ...(config.recording?.changes !== undefined && { keepsChanges: config.recording.changes }),
    size: size ?? DEFAULT_SIZE,
    followed: followed ?? false,
  };
}

export function confined(agent: ManifestAgent, config: SandboxConfig | undefined): ManifestAgent {
  if (!config) return agent;
  const { enabled, ...sandbox } = config;
  return enabled ? { ...agent, sandbox } : agent;
}

/** Refuses a request for what its command cannot do. */
export function checkLaunchModes({ command, once, pipes, followed }: LaunchBody): void {
  if (pipes && !(command && followed)) throw new Refusal('request_invalid', '`pipes` needs `command` and `followed`.');
  if (once && !(command && TASK_ADAPTERS.includes(agentFor(command).adapter)))
    throw new Refusal(
      'request_invalid',
      `--once needs an agent whose turns Belay can follow: ${TASK_ADAPTERS.join(', ')}. Name one with --adapter, or leave --once out.`,
    );
}

export function agentFor({ argv, name, adapter, labels }: CommandToRun): AgentConfig {
  const program = argv[0] ?? '';
  const id =
    name ??
    (basename(program)
      .replaceAll(/[\p{Cc}\s]/gu, '_')
      .slice(0, AGENT_ID_CHARS_MAX) ||
      'agent');
  return { id, name: id, argv, cwd: undefined, env: {}, adapter: adapter ?? adapterFor(argv), labels: labels ?? [] };
}
