import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, dirname, isAbsolute, join } from 'node:path';
import type { LaunchSpec } from '#domain/launch';
import { isInside } from '#domain/policy/path-glob';
import { ignoringErrors } from '#platform/errors';
import { findProgram } from '#platform/find-program';
import { packageFile } from '#platform/package-file';
import { real, statOf, type Mounts } from './mounts.js';

const SYSTEM = '/usr /etc /bin /sbin /lib /lib32 /lib64 /nix/store /sys/devices/system/cpu'.split(' ');
/** What a `bin` folder's programs need beside it. */
const BESIDE_BIN = 'lib lib64 libexec include pyvenv.cfg'.split(' ');
/** Where version managers and installers keep programs. None of these holds a login. */
const IN_HOME = [
  '.asdf .bun/bin .bun/install/global .cargo/bin .deno/bin .linuxbrew .nodenv .nvm .pyenv .rbenv .rustup',
  '.sdkman/candidates .volta .local/pipx/venvs .local/share/fnm .local/share/mise .local/share/pipx/venvs',
  '.local/share/pnpm .local/share/uv/python .local/share/uv/tools',
].flatMap((names) => names.split(' '));

export function mountSystem(mounts: Mounts): void {
  for (const path of SYSTEM) if (real(path)) mounts.add(path, 'read', 'system');
  for (const path of ['/tmp', '/var/tmp']) mounts.add(path, 'private', 'system', null);
}

/** What the first program inside, and the client for ACP agents, are made of. */
export function belaysOwnPrograms(): string[] {
  const koffi = createRequire(import.meta.url).resolve('koffi');
  const builds = createRequire(koffi).resolve(`@koromix/koffi-linux-${process.arch}`);
  return [process.execPath, packageFile('package.json'), packageFile('dist/bin'), dirname(koffi), dirname(builds)];
}

/** What `belay mcp` loads besides. */
export function toolServerPackages(): string[] {
  const withDependencies = (name: string, from: string): string[] => {
    const places = createRequire(from).resolve.paths(name) ?? [];
    const manifest = places.map((place) => join(place, name, 'package.json')).find((file) => statOf(file));
    if (!manifest) return [];
    const { dependencies = {} } = JSON.parse(readFileSync(manifest, 'utf8')) as { dependencies?: object };
    const own = real(manifest) ?? manifest;
    return [dirname(manifest), ...Object.keys(dependencies).flatMap((each) => withDependencies(each, own))];
  };
  return withDependencies('@modelcontextprotocol/server', packageFile('package.json'));
}

/** The agent's own program, and what its `PATH` and the usual version managers offer. Call it after the writable mounts. */
export function toolchainsOf({ argv, cwd, env }: LaunchSpec, home: string, mounts: Mounts): string[] {
  // The agent could have made any of its own paths a link to a secret.
  const isTrusted = (path: string) => isAbsolute(path) && !mounts.shows(path);
  const folders = (env.PATH ?? '')
    .split(':')
    .map((folder) => join(folder, '.'))
    .filter(isTrusted);
  const found = ignoringErrors(() => findProgram(argv[0] ?? '', cwd, env));
  const program = found && mounts.holding(found)?.purpose !== 'workspace' && !mounts.mayWrite(found) ? [found] : [];
  return [
    ...folders.flatMap((folder) => installationOf(folder, home)),
    ...IN_HOME.map((name) => join(home, name)),
    ...program.flatMap((file) => [file, packagesHolding(real(file) ?? file)]),
  ];
}

function installationOf(folder: string, home: string): string[] {
  const [prefix] = /^(?:\/opt\/[^/]+|\/home\/linuxbrew\/\.linuxbrew)(?=\/|$)/.exec(folder) ?? [];
  if (prefix !== undefined && !isInside(prefix, home)) return [prefix];
  if (basename(folder) !== 'bin') return [packagesHolding(folder)];
  const parent = dirname(folder);
  // Go and the JDK need all of their folder.
  if (['pkg/tool', 'lib/modules'].some((mark) => statOf(join(parent, mark)))) return [parent];
  return [folder, ...BESIDE_BIN.map((name) => join(parent, name))];
}

/** A program from npm needs the packages beside its own. */
function packagesHolding(path: string): string {
  return /^.*?\/node_modules(?=\/)/.exec(path)?.[0] ?? path;
}

/** Makes each readable by its own path and its real one, unless that would show more than a toolchain. */
export function mountPrograms(
  mounts: Mounts,
  paths: readonly string[],
  purpose: 'toolchain' | 'belay',
  isTooWide: (path: string) => boolean,
): void {
  for (const path of paths.toSorted()) {
    const source = real(path);
    if (source === undefined || isTooWide(source) || isTooWide(path) || mounts.mayWrite(path)) continue;
    for (const place of [source, path]) if (!mounts.shows(place)) mounts.add(place, 'read', purpose, source);
  }
}
