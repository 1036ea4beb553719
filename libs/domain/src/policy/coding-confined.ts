import type { Rule } from './policy.js';

const REGISTRIES = `registry.npmjs.org registry.yarnpkg.com repo.yarnpkg.com jsr.io npm.jsr.io pypi.org files.pythonhosted.org
  crates.io index.crates.io static.crates.io static.rust-lang.org proxy.golang.org sum.golang.org repo.maven.apache.org
  repo1.maven.org plugins.gradle.org plugins-artifacts.gradle.org services.gradle.org rubygems.org index.rubygems.org
  api.nuget.org repo.packagist.org repo.hex.pm`;

/** The sandbox bounds what a command can reach, and each connection is judged by itself. */
export const CONFINED_ALLOWS: readonly Rule[] = [
  {
    name: 'coding-confined-commands',
    match: { sandboxed: true, commands: ['*', '*=*'] },
    action: 'allow',
    covers: ['risky_options', 'arithmetic', 'sourced_files'],
  },
  {
    name: 'coding-confined-files',
    match: { sandboxed: true, paths: ['/**'] },
    action: 'allow',
    covers: ['unknown_paths'],
  },
  {
    name: 'coding-registries',
    match: { sandboxed: true, kinds: ['network'], hosts: REGISTRIES.split(/\s+/).map((host) => `${host}:443`) },
    action: 'allow',
  },
];
