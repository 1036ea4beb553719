import { realpath } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import type { LaunchSpec } from '#domain/launch';
import { findProgram } from '#platform/find-program';
import { CommandLine } from './command-line.js';
import type { AgentDefinition } from './definition.js';
import { readSettings, textIn } from './json.js';

/** How far above the program its `package.json` may be. */
const FOLDERS_ABOVE = 3;
const VERSION = /^v?(\d+\.\d+\.\d+\S*)$/;

/** One warning, or none if the installed release is the one that was tested. */
export async function versionWarning(spec: LaunchSpec, tested: AgentDefinition['testedRelease']): Promise<string[]> {
  const { adapter } = spec;
  if (tested === 'not-applicable') return [];
  if (tested === 'untested')
    return [`The ${adapter} adapter is untested: it has never been run against the real program.`];
  const found = await installedVersion(spec, tested.package);
  if (found === tested.version) return [];
  const which = found
    ? `Version ${found} of ${adapter} is untested`
    : `The version of ${adapter} is unknown, so it may be untested`;
  return [
    `${which}. Belay was tested with ${tested.version}, and leaves any dialog that it does not recognise to a person.`,
  ];
}

/** False if the version is not known. A pre-release counts as the release that it leads to. */
export function isAtLeast(version: string | undefined, least: string): boolean {
  const release = /^\d+\.\d+\.\d+/.exec(version ?? '')?.[0];
  return release !== undefined && release.localeCompare(least, 'en', { numeric: true }) >= 0;
}

/** Reads the version from the installed files, because running an agent with `--version` can take seconds. */
export function installedVersion(spec: LaunchSpec, packageName: string): Promise<string | undefined> {
  // A program that cannot be found has no known version, and the launch itself reports why.
  return readVersion(spec, packageName).catch(() => undefined);
}

async function readVersion({ adapter, argv, cwd, env }: LaunchSpec, packageName: string): Promise<string | undefined> {
  const words = CommandLine.of(argv, adapter)?.program ?? [];
  const asked = words.find((word) => word.startsWith(`${packageName}@`));
  if (asked) return VERSION.exec(asked.slice(packageName.length + 1))?.[1];
  let path = await realpath(findProgram(words.at(-1) ?? '', cwd, env));
  for (let level = 0; level <= FOLDERS_ABOVE; level++, path = dirname(path)) {
    const manifest = await readSettings(join(path, 'package.json'));
    if (manifest?.name === packageName) return textIn(manifest.version);
    // Native installers and Homebrew name a file or folder after the version. One further up could be Node's version.
    const named = level < 2 ? VERSION.exec(basename(path))?.[1] : undefined;
    if (named) return named;
  }
  return undefined;
}
