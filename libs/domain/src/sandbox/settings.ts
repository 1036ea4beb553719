import { isInside } from '../policy/path-glob.js';
import type { Root, SandboxSettings } from '../sandbox-settings.js';

export interface SandboxConfig extends SandboxSettings {
  readonly enabled: boolean;
}

export const NO_SANDBOX: SandboxConfig = { enabled: false, read: [], write: [], hidden: [], user: null, ports: [] };

/** The settings that a file states. One that it leaves out is absent, which is not the same as an empty list. */
export interface WantedSandbox {
  readonly enabled?: boolean | undefined;
  readonly read?: readonly string[] | undefined;
  readonly write?: readonly string[] | undefined;
  readonly user?: string | undefined;
  readonly ports?: readonly number[] | undefined;
}

export interface Narrowed {
  readonly sandbox: SandboxConfig;
  /** What would have widened the sandbox and was left out: a key, and for a list the index of the entry. */
  readonly ignored: readonly (readonly [key: string, index?: number])[];
}

/** Applies settings from a source that is not trusted. Whatever they say, the agent reaches nothing more. */
export function narrow(granted: SandboxConfig, wanted: WantedSandbox): Narrowed {
  const ignored: Narrowed['ignored'][number][] = [];
  if (granted.enabled && wanted.enabled === false) ignored.push(['enabled']);
  if (wanted.user !== undefined && wanted.user !== granted.user) ignored.push(['user']);
  for (const [index, port] of wanted.ports?.entries() ?? []) {
    if (!granted.ports.includes(port)) ignored.push(['ports', index]);
  }

  const kept = (key: 'read' | 'write', allowed: readonly Root[]) =>
    wanted[key]?.flatMap((path, index): Root[] => {
      const outer = allowed.find((root) => isInside(root.path, path));
      if (!outer) ignored.push([key, index]);
      return outer ? [outer.path === path ? outer : { path, within: outer.within ?? outer.path }] : [];
    }) ?? granted[key];
  const read = kept('read', [...granted.read, ...granted.write]);
  const write = kept('write', granted.write);
  // A path that is read-only inside a writable one is a restriction, which must be neither dropped nor stepped into.
  const isRestriction = ({ path }: Root) => granted.write.some((root) => isInside(root.path, path));
  const restrictions = granted.read.filter(isRestriction);
  const isRestricted = (root: Root) =>
    !granted.write.includes(root) && restrictions.some(({ path }) => isInside(path, root.path));
  // So is one in the workspace, or one that a link leads to a writable folder, which only the runner can tell.
  const dropped = granted.read.filter((root) => !read.includes(root) && !isRestriction(root)).map(({ path }) => path);
  const sandbox = {
    ...granted,
    ...(dropped.length > 0 && { neverWritable: [...(granted.neverWritable ?? []), ...dropped] }),
    enabled: granted.enabled || wanted.enabled === true,
    read: [...new Set([...read, ...restrictions])],
    write: write.filter((root) => !isRestricted(root)),
    ports: granted.ports.filter((port) => wanted.ports?.includes(port) ?? true),
  };
  return { sandbox, ignored };
}
