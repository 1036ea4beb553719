import { realpath } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import type { AdapterName } from '#domain/adapter-names';
import type { LaunchSpec } from '#domain/launch';
import { findProgram } from '#platform/find-program';
import { CommandLine } from './command-line.js';
import { readSettings, textIn } from './json.js';

/** The releases that Belay has been run against. */
const TESTED: Partial<Record<AdapterName, { readonly package: string; readonly version: string }>> = {
  claude: { package: '@anthropic-ai/claude-code', version: '2.1.358' },
  codex: { package: '@openai/codex', version: '0.177.3' },
  gemini: { package: '@google/gemini-cli', version: '0.72.0' },
  opencode: { package: 'opencode-ai', version: '1.19.5' },
  qwen: { package: '@qwen-code/qwen-code', version: '0.15.10' },
  copilot: { package: '@github/copilot', version: '1.0.102' },
};

const FOLDERS_ABOVE = 3;
const VERSION = /^v?(\d+\.\d+\.\d+\S*)$/;

/** At most one warning, unless this launch is of the very release that was tested. */
export async function versionWarning(spec: Pick<LaunchSpec, 'adapter' | 'argv' | 'cwd' | 'env'>): Promise<string[]> {
  const { adapter } = spec;
  if (adapter === 'generic') return [];
  const tested = TESTED[adapter];
  if (!tested) return [`The ${adapter} adapter is untested: it has never been run against the real program.`];
  const found = await installedVersion(spec, tested.package).catch(() => undefined);
  if (found === tested.version) return [];
  const which = found
    ? `Version ${found} of ${adapter} is untested`
    : `The version of ${adapter} is unknown, so it may be untested`;
  return [`${which}. Belay was tested with ${tested.version}; a dialog that it does not know goes to a person.`];
}

/** Read from where it is installed. Asking the program itself would start it twice, which takes some of them seconds. */
async function installedVersion(
  { adapter, argv, cwd, env }: Pick<LaunchSpec, 'adapter' | 'argv' | 'cwd' | 'env'>,
  packageName: string,
): Promise<string | undefined> {
  let path = await realpath(findProgram(CommandLine.of(argv, adapter)?.program.at(-1) ?? '', cwd, env));
  for (let level = 0; level <= FOLDERS_ABOVE; level++, path = dirname(path)) {
    const manifest = await readSettings(join(path, 'package.json'));
    if (manifest?.name === packageName) return textIn(manifest.version);
    // Native installers and Homebrew name a file or folder after the version. Further up it could be Node's.
    const named = level < 2 ? VERSION.exec(basename(path))?.[1] : undefined;
    if (named) return named;
  }
  return undefined;
}
