import { homedir } from 'node:os';
import { dirname, resolve } from 'node:path';
import { z } from 'zod';
import { PORT_MAX } from '#domain/network';
import { narrow, type SandboxConfig, type WantedSandbox } from '#domain/sandbox/settings';
import type { Problems } from './problems.js';
import { text } from './values.js';

const paths = z.array(text).max(256);
const port = z.int().min(1024, 'must be 1024 or more, since no lower port can be opened in a sandbox').max(PORT_MAX);

export const sandbox = z
  .strictObject({
    enabled: z.boolean().describe('Confines each agent with bubblewrap. If that cannot be done, it is not launched.'),
    read: paths.describe("Further paths that a confined agent may read, from this file's directory."),
    write: paths.describe("Further paths that it may also change, from this file's directory."),
    ports: z
      .array(port)
      .max(64)
      .describe("Ports of this machine's localhost that it may connect to, such as a test database's."),
    user: text
      .regex(/^\w[\w.@$-]*$/, "must be a user's name or number")
      .describe('Whom confined agents run as when Belay is root, which needs it.'),
  })
  .partial();

type SandboxBlock = z.output<typeof sandbox>;

/** The settings of a trusted config. `hidden` are the files of Belay's that it names, and the config itself. */
export function sandboxOf(block: SandboxBlock, file: string, hidden: readonly string[]): SandboxConfig {
  const { enabled = false, read = [], write = [], user = null, ports = [] } = wantedIn(block, file);
  return {
    enabled,
    read: read.map((path) => ({ path })),
    write: write.map((path) => ({ path })),
    hidden,
    user,
    ports: [...new Set(ports)],
  };
}

/** Applies the block of a config that may only narrow the sandbox. `why` says why the rest is ignored. */
export function narrowBy(
  block: SandboxBlock,
  file: string,
  granted: SandboxConfig,
  { problems, why }: { problems: Problems; why: string },
): { sandbox: SandboxConfig; notices: string[] } {
  const { sandbox: narrowed, ignored } = narrow(granted, wantedIn(block, file));
  const keys = ignored.map(([key, index]) => ['sandbox', ...key.split('.'), ...(index === undefined ? [] : [index])]);
  return { sandbox: narrowed, notices: keys.map((key) => problems.describe(key, `is ignored: ${why}`)) };
}

function wantedIn({ read, write, ...others }: SandboxBlock, file: string): WantedSandbox {
  const absolute = (given: string) => resolve(dirname(file), given.replace(/^~(?=\/|$)/, homedir));
  return { ...others, read: read?.map(absolute), write: write?.map(absolute) };
}
