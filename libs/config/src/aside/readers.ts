import type { TextFile } from '../config-file.js';
import { readPlan } from '../plans/read-plan.js';
import { readConfig } from '../read-config.js';
import { narrowSandbox, tightenBy, tightenPlanLimits } from '../repository-config.js';

/** The ways in which a server reads a file that came with a request or a repository. Each takes and gives plain data. */
export const READERS = {
  config: ({ text, path }: TextFile) => readConfig(text, path, { isLocal: false }),
  plan: readPlan,
  tightenBy,
  narrowSandbox,
  tightenPlanLimits,
};

export type ReaderName = keyof typeof READERS;

export function callReader(name: ReaderName, args: readonly unknown[]): unknown {
  return (READERS[name] as (...args: readonly unknown[]) => unknown)(...args);
}
