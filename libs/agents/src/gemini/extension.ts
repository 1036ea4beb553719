import { mkdir, readdir, realpath, rm, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { ignoringErrors } from '#platform/errors';
import { HOLDING_HOOK_TIMEOUT_S } from '../common/callbacks/relay-command.js';
import { appendToLists, listIn, type JsonObject } from '../common/json.js';
import type { LaunchContext, ToolServer } from '../common/launch.js';
import { commandHook } from './command-hook.js';

/** Gemini hides most variables from its hooks, but not those with its own prefix. */
export const LAUNCH_VARIABLE = 'GEMINI_CLI_SUPERVISED_LAUNCH';
/** Holds the file with the address of this launch's tools. */
export const CHANNEL_VARIABLE = 'GEMINI_CLI_SUPERVISED_CHANNEL';
/** Lets Belay's extension through `security.allowedExtensions`. */
export const EXTENSION_PATTERN = '/extensions/belay-';
const EXTENSION = /^belay-(\d+)-[A-Za-z0-9]{6}$/;

export interface Hook {
  readonly event: string;
  /** A regular expression for the names of the tools that it applies to. */
  readonly matcher?: string;
  readonly command: string;
}

/**
 * Gemini has no flag for a hook, and takes extra settings only from a file that root owns. So the hooks come as an
 * extension, which is removed when the agent exits, and does nothing in another Gemini that loads it meanwhile.
 * Resolves to its name.
 */
export async function addExtension(
  context: LaunchContext,
  extensions: string,
  wanted: readonly Hook[],
  { needsSource, server }: { needsSource: boolean; server: ToolServer | undefined },
): Promise<string> {
  const folder = await context.temporaryFolder(extensions, `belay-${context.ownerPid}-`);
  const name = basename(folder);
  const hooks = wanted.reduce<JsonObject>((all, { event, matcher, command: line }) => {
    const command = `case "$${LAUNCH_VARIABLE}" in ${name}) ${line};; esac`;
    return appendToLists(all, [event], {
      matcher,
      hooks: [{ name, ...commandHook(command, HOLDING_HOOK_TIMEOUT_S) }],
    });
  }, {});
  const write = (file: string, content: JsonObject) => writeFile(join(folder, file), JSON.stringify(content));
  await mkdir(join(folder, 'hooks'));
  await write('hooks/hooks.json', { hooks });
  if (needsSource) await write('.gemini-extension-install.json', { source: join(extensions, name), type: 'local' });
  await write('gemini-extension.json', { name, version: '1.0.0', ...(server && { mcpServers: serversOf(server) }) });
  for (const other of (await readdir(extensions).catch(() => [])).filter(isLeftByADeadRunner)) {
    await rm(join(extensions, other), { recursive: true, force: true });
  }
  return name;
}

/** Any Gemini of the user's may load the extension, so it names no channel: each takes its own from its environment. */
function serversOf({ name, command, args, channel, timeoutMs: timeout }: ToolServer): JsonObject {
  return { [name]: { command, args: args.map((word) => (word === channel ? `$${CHANNEL_VARIABLE}` : word)), timeout } };
}

/** Gemini tests each pattern of `security.allowedExtensions` against the real path of an extension's source. */
export async function extensionIsAllowed(patterns: unknown, geminiFolder: string): Promise<boolean> {
  const source = join(await realpath(geminiFolder).catch(() => geminiFolder), `extensions/belay-${process.pid}-XXXXXX`);
  const matches = (pattern: unknown) => ignoringErrors(() => new RegExp(String(pattern)).test(source));
  return listIn(patterns).length === 0 || listIn(patterns).some(matches);
}

function isLeftByADeadRunner(name: string): boolean {
  const pid = EXTENSION.exec(name)?.[1];
  try {
    return pid !== undefined && !process.kill(Number(pid), 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ESRCH';
  }
}
