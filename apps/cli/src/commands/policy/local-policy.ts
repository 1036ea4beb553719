import { DEFAULT_CONFIG, type Config } from '#config/config';
import { findConfigFile, findRepositoryConfig } from '#config/config-file';
import { readConfig } from '#config/read-config';
import { narrowSandbox, tightenFor } from '#config/repository-config';
import type { Policy } from '#domain/policy/policy';
import type { Settings } from '../../client/settings.js';
import { printNotice } from '../../output/print.js';

export function loadConfig(settings: Settings): Config {
  const file = findConfigFile(settings.config, process.env);
  if (!file) printNotice('There is no config, so every prompt is left to a person. `belay init` writes one.');
  const config = file ? readConfig(file.text, file.path) : DEFAULT_CONFIG;
  config.notices.forEach(printNotice);
  return config;
}

/** The policy that an agent in this folder would be under. */
export function policyIn(cwd: string, config: Config): Policy {
  const { policy, notices } = tightenFor(cwd, config.policy);
  notices.forEach(printNotice);
  return policy;
}

export function isConfinedIn(cwd: string, { sandbox }: Config): boolean {
  const file = findRepositoryConfig(cwd);
  return (file ? narrowSandbox(file, sandbox, 'repository').sandbox : sandbox).enabled;
}
