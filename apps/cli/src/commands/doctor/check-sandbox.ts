import type { Config } from '#config/config';
import { findRepositoryConfig } from '#config/config-file';
import { narrowSandbox } from '#config/repository-config';
import { describeError } from '#platform/errors';
import { serverPart } from '../../client/server-part.js';
import type { CheckResult } from './check-result.js';

const NO_NESTING =
  "No further sandbox can be made inside it, so Codex's own will fail. Launch Codex with --sandbox danger-full-access: Belay's walls still hold.";

/** Starts a real sandbox. That it cannot is a failure only where one is asked for. */
export async function checkSandbox(config: Config): Promise<CheckResult[]> {
  const file = findRepositoryConfig(process.cwd());
  const { enabled, user } = file ? narrowSandbox(file, config.sandbox, 'repository').sandbox : config.sandbox;
  const { probeSandbox, canNest } = await (await serverPart('offlineRunner')).loadSandboxProbe();
  const builder = await probeSandbox(user).catch(describeError);
  if (typeof builder === 'string')
    return [enabled ? ['failed', builder] : ['ok', `It is off, and could not be turned on yet. ${builder}`]];
  if (!enabled) return [['ok', 'It is off, so agents are not confined. It works here: set `sandbox.enabled`.']];
  const works: CheckResult = ['ok', `It is on, and ${builder.bwrap} made one as ${builder.user.name}.`];
  return (await canNest(builder)) ? [works] : [works, ['warning', NO_NESTING]];
}
