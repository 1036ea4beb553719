import { readdir } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import type { CommandLine } from '../common/command-line.js';
import { listIn, readSettings, readText, textIn } from '../common/json.js';
import { listed } from './arguments.js';
import type { Settings } from './settings.js';
import { SHELL_TOOL } from './tools.js';

/**
 * What the user's own rules for Gemini say of its tools. It is a rough reading, which is safe both ways: a call that is
 * wrongly taken as allowed is refused by Gemini, and one that is wrongly taken as not allowed is asked about.
 */
export interface OwnRules {
  /** Whether those rules alone must decide on every call of the tool. */
  govern(tool: string): boolean;
  allowCommand(command: string): boolean;
}

export async function readOwnRules(
  command: CommandLine,
  settings: Settings,
  policyPaths: readonly string[],
  cwd: string,
): Promise<OwnRules> {
  const fromSettings = (key: string) => settings.all(key).flatMap(({ value }) => listIn(value).map(String));
  const flagged = listed(command, '--allowed-tools', '--allowedTools');
  const allowList = flagged.length > 0 ? flagged : fromSettings('tools.allowed');
  const allowedTools = allowList.map((entry) => entry.replace(/\(.*/s, '').replace(/^ShellTool$/, SHELL_TOOL));

  const fromHome = (path: string) =>
    resolve(
      cwd,
      path.replace(/^~(?=\/|$)/, () => dirname(settings.folder)),
    );
  const system = process.platform === 'darwin' ? '/Library/Application Support/GeminiCli' : '/etc/gemini-cli';
  const admin = [join(system, 'policies'), ...listed(command, '--admin-policy'), ...fromSettings('adminPolicyPaths')];
  const own = await rulesIn([...policyPaths, ...admin].map(fromHome));
  const allows = own.filter((rule) => /^\s*decision\s*=\s*["']allow["']/m.test(rule));
  const prefixes = allows.flatMap(prefixesOf);
  const governing = [
    ...allows.filter((rule) => prefixesOf(rule).length === 0 && !/^\s*mcpName\b/m.test(rule)),
    // Belay's permit would change the folder's spelling, which such a rule might then miss.
    ...own.filter((rule) => rule.includes('dir_path')),
    // An extension's rules rank below any file that Belay can add.
    ...(await rulesIn(await extensionPolicies(join(settings.folder, 'extensions')))),
  ];
  const isAllowed = (part: string) => prefixes.some((prefix) => `${part.trim()} `.startsWith(`${prefix} `));
  return {
    govern: (tool) =>
      settings.get('tools.core') !== undefined ||
      allowedTools.some((name) => name === tool || name === '*') ||
      governing.some((rule) => rule.includes(tool) || /["']\*["']/.test(rule)),
    allowCommand: (line) => !/[<>`]|\$\(/.test(line) && line.split(/&&|\|\||[;|&\n]/).every(isAllowed),
  };
}

/** The text of each rule in these TOML files, or folders of them. */
async function rulesIn(paths: readonly string[]): Promise<string[]> {
  const filesIn = async (path: string) =>
    (await readdir(path).catch(() => undefined))?.map((name) => join(path, name)) ?? [path];
  const files = (await Promise.all(paths.map(filesIn))).flat().filter((file) => file.endsWith('.toml'));
  const texts = await Promise.all(files.map(readText));
  return texts.flatMap((text = '') => text.replace(/^\s*#.*/gm, '').split(/^\s*\[\[.*/m));
}

function prefixesOf(rule: string): string[] {
  const value = /^\s*commandPrefix\s*=\s*(\[[^\]]*\]|.*)/m.exec(rule)?.[1] ?? '';
  return [...value.matchAll(/(["'])(.+?)\1/g)].flatMap(([, , prefix]) => prefix ?? []);
}

/** A linked extension has its files in the folder that it was linked from. */
async function extensionPolicies(extensions: string): Promise<string[]> {
  const policiesOf = async (name: string) => {
    const installed = await readSettings(join(extensions, name, '.gemini-extension-install.json'));
    const linked = installed?.type === 'link' ? textIn(installed.source) : undefined;
    return join(linked ?? join(extensions, name), 'policies');
  };
  return Promise.all((await readdir(extensions).catch(() => [])).map(policiesOf));
}
