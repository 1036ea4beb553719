import { statSync } from 'node:fs';
import { type AgentConfig, type Config, DEFAULT_CONFIG } from '#config/config';
import { findConfigFile } from '#config/config-file';
import { readConfig } from '#config/read-config';
import { tightenFor } from '#config/repository-config';
import { coverageInWords } from '#domain/reasons';
import { displayText } from '#domain/redaction/display';
import { Redactor, secretsIn } from '#domain/redaction/redactor';
import { deniesAtRisk } from '#domain/run/actions/coverage';
import { inspectJournal } from '#journal/open';
import { describeError } from '#platform/errors';
import { HAS_PROC, whyNoTerminals, WITHOUT_PROC } from '#platform/system-support';
import { journalOf } from '../../client/journal.js';
import { callerEnvironment } from '../../client/launch-body.js';
import { configOf } from '../../client/server-options.js';
import { serverPart } from '../../client/server-part.js';
import { findServers } from '../../client/servers.js';
import type { Settings } from '../../client/settings.js';
import { warningsAbout } from '../../output/agent-status.js';
import { paint, printResult } from '../../output/print.js';
import { type CheckResult, checkJournal } from './check-result.js';
import { checkHook } from './check-hook.js';
import { checkSandbox } from './check-sandbox.js';
import { checkInstallation } from './installation.js';

const COLOURS = { ok: 'green', warning: 'yellow', failed: 'red' } as const;

const warnings = (messages: readonly string[]) => messages.map((message): CheckResult => ['warning', message]);

/** Checks the installation and changes nothing, but that trying models is a run. Resolves to whether no check failed. */
export async function doctor(settings: Settings, { models }: { models?: true }): Promise<boolean> {
  const redactor = new Redactor(secretsIn(callerEnvironment()));
  let ok = true;
  const run = async (check: string, find: () => CheckResult[] | Promise<CheckResult[]>) => {
    const results = await Promise.resolve()
      .then(find)
      .catch((error: unknown): CheckResult[] => [['failed', describeError(error)]]);
    for (const [status, text] of results) {
      const message = displayText(redactor.redact(text), 2000);
      const line = `${paint(COLOURS[status], status.padEnd(7))}  ${check}: ${message}`;
      printResult(settings.json, { check, status, message }, line);
      ok &&= status !== 'failed';
    }
  };

  const checkModels = async ({ plans }: Config) => {
    const pinned = Object.entries(plans.models ?? {});
    if (pinned.length === 0) await run('models', () => [['ok', 'The config pins none.']]);
    const { tryPins } = await import('./try-pins.js');
    for (const [agent, pins] of pinned)
      await run(`models of ${agent}`, () => tryPins(settings, agent, Object.values(pins)));
  };

  // With --url the gateway's installation is checked, and not this machine's config and data folder.
  const [gateway] = settings.url === undefined ? [] : findServers(settings);
  if (gateway) {
    const report = await gateway.get('/api/installation').catch(describeError);
    const checks: Record<string, CheckResult[]> =
      typeof report === 'string' ? { gateway: [['failed', report]] } : checkInstallation(report, Date.now());
    for (const [check, results] of Object.entries(checks)) await run(check, () => results);
    if (typeof report !== 'string' && report.liveRuns !== null) await run('agents', () => checkServers(settings));
    if (models) await checkModels(configOf(settings));
    return ok;
  }

  let config: Config = DEFAULT_CONFIG;
  await run('config', () => {
    const file = findConfigFile(settings.config, process.env);
    if (!file) return [['ok', 'There is none, so every prompt is left to a person. `belay init` writes one.']];
    config = readConfig(file.text, file.path);
    return [['ok', `${file.path} loads. Rules: ${config.policy.rules.length}.`], ...warnings(config.notices)];
  });
  await run('system', checkSystem);
  await run('data folder', () => checkFolder(settings));
  await run('journal', async () => checkJournal(await inspectJournal(await journalOf(settings))));
  await run('sandbox', () => checkSandbox(config));
  for (const hook of config.hooks) await run(`hook ${hook.name}`, () => checkHook(hook, config));
  await run('servers', () => checkServers(settings));
  const { agentsOnPath } = await serverPart('agentChecks');
  const unconfigured = agentsOnPath().filter((name) => !config.agents.some(({ adapter }) => adapter === name));
  for (const agent of config.agents) await run(`agent ${agent.id}`, () => checkAgent(agent, config));
  for (const name of unconfigured)
    await run(`agent ${name}`, () => checkAgent({ adapter: name, argv: [name] }, config));
  if (models) await checkModels(config);
  return ok;
}

function checkSystem(): CheckResult[] {
  const problem = whyNoTerminals();
  return problem ? [['failed', problem]] : warnings(HAS_PROC ? [] : [WITHOUT_PROC]);
}

function checkFolder({ data: { path } }: Settings): CheckResult[] {
  const folder = statSync(path, { throwIfNoEntry: false });
  if (!folder) return [['ok', `${path} will be created on first use.`]];
  if (!folder.isDirectory()) return [['failed', `${path} is not a folder. Choose another with --data.`]];
  return [
    (folder.mode & 0o077) === 0
      ? ['ok', `${path} is private.`]
      : ['warning', `Others can list ${path}. Run "chmod 700" on it.`],
  ];
}

async function checkServers(settings: Settings): Promise<CheckResult[]> {
  const results: CheckResult[] = [];
  for (const gateway of findServers(settings)) {
    const agents = await gateway.get('/api/agents');
    results.push(
      ['ok', `${gateway.url} answers. Agents in live runs: ${agents.length}.`],
      ...warnings([...new Set(agents.flatMap(warningsAbout))]),
    );
  }
  return results.length > 0 ? results : [['ok', 'None is running. `belay run` starts one when it needs it.']];
}

async function checkAgent(
  agent: Pick<AgentConfig, 'adapter' | 'argv'> & Partial<AgentConfig>,
  config: Config,
): Promise<CheckResult[]> {
  const { adapter, argv, cwd = process.cwd(), env } = agent;
  const { policy } = tightenFor(cwd, config.policy);
  const { tryLaunch } = await serverPart('agentChecks');
  const launch = await tryLaunch({
    adapter,
    argv,
    cwd,
    env: { ...callerEnvironment(), ...env },
    requireGate: policy.requireGate,
  });
  const isGated = launch.gate !== undefined && launch.gate !== 'missing';
  const coverage = isGated
    ? `${coverageInWords('actions')} Its hook has to prove that at each launch.`
    : coverageInWords(launch.coverage);
  const summary = `It can be launched, and is read by the ${adapter} adapter. ${coverage}`;
  if (launch.gate === 'missing') return warnings([summary, ...launch.warnings, ...deniesAtRisk(policy)]);
  return [['ok', summary], ...warnings(launch.warnings)];
}
