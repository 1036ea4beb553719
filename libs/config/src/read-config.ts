import { existsSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, resolve } from 'node:path';
import { adapterFor } from '#agents/adapter-for';
import { REQUEST_BYTES_MAX } from '#domain/limits';
import { HOOK_TIMEOUT_MS, type HookSpec, isLifecycleEvent } from '#domain/run/model/hook';
import { DEFAULT_PLAN_LIMITS, type PlanLimits, sizeNamed, PLAN_SIZES } from '#domain/run/plans/limits';
import type { Policy } from '#domain/policy/policy';
import { PROFILES } from '#domain/policy/profiles';
import type { AgentConfig, Config } from './config.js';
import { OWN_JETSTREAM } from './config-file.js';
import { type GatewaySettings, isInTheClear, LOOPBACK_GATEWAY } from './gateway-settings.js';
import { oidcOf } from './oidc-settings.js';
import { parseFile } from './parse-file.js';
import { patternNotices, settingsIn } from './policy-settings.js';
import { Problems } from './problems.js';
import { sandboxOf } from './sandbox-settings.js';
import type { ConfigFile } from './schema.js';

const ROOM_FOR_A_LAUNCH_KIB = 32;

type ResolvePath = (path: string) => string;

/** `path` names the file in messages, and relative paths start at its directory. Unless `isLocal`, its agents' folders may be on another machine. */
export function readConfig(text: string, path: string, { isLocal = true } = {}): Config {
  const problems = new Problems(path);
  const file = parseFile(text, problems);
  const absolute = (given: string) => resolve(dirname(path), given.replace(/^~(?=\/|$)/, homedir));
  const { journal, mcp, notifications, telemetry, recording } = file;
  const gateway = gatewayOf(file, absolute);
  const store = journal && journalOf(journal.trim(), absolute);
  const journalFiles = store?.startsWith('/') ? [store, `${store}-wal`, `${store}-shm`] : [];
  const ownFiles = [
    resolve(path),
    ...journalFiles,
    ...[gateway.tls?.key ?? [], gateway.oidc?.clientSecretFile ?? []].flat(),
  ];
  const config: Config = {
    policy: policyOf(file, absolute, problems),
    sandbox: sandboxOf(file.sandbox ?? {}, path, ownFiles),
    gateway,
    agents: agentsOf(file, absolute, isLocal ? problems : undefined),
    prices: file.prices ?? [],
    plans: planLimitsOf(file),
    hooks: hooksOf(file, absolute, problems),
    patterns: file.intercept_patterns ?? [],
    secrets: file.secrets ?? [],
    notices: [
      ...(text.trim() === '' ? [`${path} is empty, so every prompt is asked.`] : []),
      ...sizeNotice(text, path),
      ...idleKeysNotice(file, path),
      ...unknownAgentNotices(file, problems),
      ...patternNotices(settingsIn(file.policies ?? {}).rules, problems),
      ...settingNotices(file, gateway, problems),
    ],
    ...(mcp && { mcp }),
    ...(notifications && { notifications }),
    ...(telemetry && { telemetry }),
    ...(recording && { recording }),
    ...(store && { journal: store }),
  };
  problems.throwIfAny();
  return config;
}

/** A server can read a larger file from its own disk, but a command sends its config with the launch. */
function sizeNotice(text: string, path: string): string[] {
  const kib = Math.ceil(Buffer.byteLength(JSON.stringify(text)) / 1024);
  const kibMax = REQUEST_BYTES_MAX / 1024;
  return kib > kibMax - ROOM_FOR_A_LAUNCH_KIB
    ? [
        `${path} takes ${kib} KiB of the ${kibMax} KiB that a launch may send with its command and environment. Make it smaller, or \`belay run\` can be refused.`,
      ]
    : [];
}

function journalOf(given: string, absolute: ResolvePath): string {
  if (given.toLowerCase() === OWN_JETSTREAM) return OWN_JETSTREAM;
  return given.includes('://') ? given : absolute(given);
}

function gatewayOf({ gateway = {} }: ConfigFile, absolute: ResolvePath): GatewaySettings {
  const { listen = LOOPBACK_GATEWAY.listen, url, other_urls = [], tls, viewers_see_terminals = false } = gateway;
  const files = tls && { cert: absolute(tls.cert), key: absolute(tls.key) };
  const signIn = gateway.oidc && { oidc: oidcOf(gateway.oidc, absolute) };
  return {
    listen,
    url,
    otherUrls: other_urls,
    tls: files,
    viewersSeeTerminals: viewers_see_terminals,
    ...signIn,
    ...(gateway.operators_remember && { operatorsRemember: true }),
  };
}

function planLimitsOf({ plans = {} }: ConfigFile): PlanLimits {
  const { enabled = true, size = '', grants = DEFAULT_PLAN_LIMITS.grants, max_launches, ...choices } = plans;
  return {
    ...choices,
    enabled,
    size: sizeNamed(size) ?? DEFAULT_PLAN_LIMITS.size,
    grants,
    launches: max_launches || DEFAULT_PLAN_LIMITS.launches,
  };
}

/** A relative program is resolved from the config's folder, so a repository cannot put its own in that place. */
function hooksOf({ hooks = [] }: ConfigFile, absolute: ResolvePath, problems: Problems): HookSpec[] {
  const specs = hooks.map(
    ({ name, event, agent = null, command: [first = '', ...args], timeout = HOOK_TIMEOUT_MS }, at) => {
      const program = first.includes('/') ? absolute(first.trim()) : first.trim();
      // Only a lifecycle hook runs in the run's folder, where a relative argument has a meaning of its own.
      const given = isLifecycleEvent(event)
        ? args
        : args.map((arg) => (/^(?:\.\.?|~)\//.test(arg) ? absolute(arg) : arg));
      return { name: name ?? `${event} ${at + 1}`, event, agent, argv: [program, ...given], timeoutMs: timeout };
    },
  );
  for (const [at, { name }] of specs.entries()) {
    if (specs.findIndex((other) => other.name === name) < at)
      problems.add(['hooks', at, 'name'], `"${name}" is used twice`);
  }
  return specs;
}

function policyOf(file: ConfigFile, absolute: ResolvePath, problems: Problems): Policy {
  const profile = PROFILES[file.policies?.profile ?? 'custom'];
  const settings = settingsIn(file.policies ?? {});
  for (const [at, { name }] of settings.rules.entries()) {
    if (profile.rules.some((rule) => rule.name === name.toLowerCase())) {
      problems.add(['policies', 'rules', at, 'name'], `"${name}" is the name of one of the profile's rules`);
    }
  }
  // A file with both keys was written for Relayer, whose workspace is by default the directory of that file.
  const isRelayers = file.version !== undefined && file.backend !== undefined;
  const given = settings.guardrails.workspaceRoot ?? (isRelayers ? '.' : undefined);
  const root = given === undefined ? null : absolute(given);
  return {
    ...profile,
    ...settings,
    rules: [...settings.rules, ...profile.rules],
    guardrails: {
      ...profile.guardrails,
      ...settings.guardrails,
      workspaceRoot: root && existsSync(root) ? realpathSync(root) : root,
    },
    limits: { ...profile.limits, ...settings.limits },
  };
}

function agentsOf({ agents = [] }: ConfigFile, absolute: ResolvePath, problems: Problems | undefined): AgentConfig[] {
  return agents.map(({ id, name = id, command, shell = '', cwd: given, env = {}, adapter, labels = [] }, at) => {
    const argv = command?.with(0, command[0]?.trim() ?? '') ?? ['/bin/sh', '-c', shell];
    const cwd = given ? absolute(given) : undefined;
    if (problems && cwd !== undefined && labels.length === 0 && !(existsSync(cwd) && statSync(cwd).isDirectory())) {
      problems.add(['agents', at, 'cwd'], `is ${cwd}, which is not a directory`);
    }
    return { id, name, argv, cwd, env, labels, adapter: adapter ?? adapterFor(argv) };
  });
}

function* settingNotices({ plans }: ConfigFile, gateway: GatewaySettings, problems: Problems): Generator<string> {
  if (plans?.size && !sizeNamed(plans.size)) {
    const sizes = Object.keys(PLAN_SIZES).join(', ');
    yield problems.describe(['plans', 'size'], `is none of ${sizes}, so it is taken for ${DEFAULT_PLAN_LIMITS.size}`);
  }
  if (isInTheClear(gateway)) {
    const risk = 'is not loopback and there is no `tls`, so tokens would cross the network unencrypted';
    yield problems.describe(['gateway', 'listen'], risk);
  }
}

function idleKeysNotice(file: ConfigFile, path: string): string[] {
  const { backend, agents = [], sessions, audit, recording = {} } = file;
  const backends = [backend, ...agents.map((agent) => agent.backend)];
  const idle = [
    backends.some((each) => each === 'tmux' || each === 'auto') &&
      '`backend` (agents always get a pseudo-terminal, never tmux)',
    sessions && '`sessions` (it is about tmux)',
    audit && '`audit` (the journal is always on, in the data folder)',
    recording.path && '`recording.path` (recordings are in the data folder)',
    recording.record_input && '`recording.record_input` (input is never recorded)',
    recording.redact === false && '`recording.redact` (recordings are always redacted)',
  ].filter((entry) => typeof entry === 'string');
  return idle.length > 0 ? [`${path}: these keys have no effect in Belay: ${idle.join(', ')}.`] : [];
}

/** Not an error, because `belay run --name` can give an agent any name. */
function unknownAgentNotices({ agents = [], policies }: ConfigFile, problems: Problems): string[] {
  const ids = new Set(agents.map(({ id }) => id.toLowerCase()));
  return (ids.size > 0 ? (policies?.rules ?? []) : []).flatMap(({ match }, at) => {
    const unknown = match.agent_ids?.find((id) => !ids.has(id.toLowerCase()));
    const path = ['policies', 'rules', at, 'match', 'agent_ids'];
    return unknown === undefined
      ? []
      : [problems.describe(path, `names "${unknown}", which is not among this file's agents`)];
  });
}
