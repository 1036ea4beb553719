import type { AdapterName } from '#agents/registry';
import type { HookSpec } from '#domain/run/model/hook';
import type { Price } from '#domain/run/model/usage';
import { DEFAULT_PLAN_LIMITS, type PlanLimits } from '#domain/run/plans/limits';
import { ASK_EVERYTHING, type Policy } from '#domain/policy/policy';
import type { InterceptPattern } from '#domain/question';
import { NO_SANDBOX, type SandboxConfig } from '#domain/sandbox/settings';
import { type GatewaySettings, LOOPBACK_GATEWAY } from './gateway-settings.js';
import type { ConfigFile } from './schema.js';

export interface AgentConfig {
  readonly id: string;
  readonly name: string;
  readonly argv: readonly string[];
  /** Absolute. */
  readonly cwd: string | undefined;
  /** Overrides variables of the inherited environment. */
  readonly env: Readonly<Record<string, string>>;
  readonly adapter: AdapterName;
  readonly labels: readonly string[];
}

/** `mcp`, `notifications`, `telemetry` and `recording` are kept as the file has them, except that durations are in ms. */
export interface Config extends Readonly<Pick<ConfigFile, 'mcp' | 'notifications' | 'telemetry' | 'recording'>> {
  readonly policy: Policy;
  readonly sandbox: SandboxConfig;
  /** A SQLite file's absolute path, the URL of a JetStream or KurrentDB server, or `jetstream`. */
  readonly journal?: string;
  readonly gateway: GatewaySettings;
  readonly prices: readonly Price[];
  readonly plans: PlanLimits;
  readonly hooks: readonly HookSpec[];
  readonly agents: readonly AgentConfig[];
  readonly patterns: readonly InterceptPattern[];
  /** Values to redact, besides those of secret-named variables. */
  readonly secrets: readonly string[];
  /** Warnings for the user about a file that loaded. */
  readonly notices: readonly string[];
}

export const DEFAULT_CONFIG: Config = {
  policy: ASK_EVERYTHING,
  sandbox: NO_SANDBOX,
  gateway: LOOPBACK_GATEWAY,
  prices: [],
  plans: DEFAULT_PLAN_LIMITS,
  hooks: [],
  agents: [],
  patterns: [],
  secrets: [],
  notices: [],
};
