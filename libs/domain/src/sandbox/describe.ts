import type { SandboxRecord } from './record.js';

/** One sentence on what a confined process had of the user's own folders. */
export function sandboxInWords({ user, mounts }: SandboxRecord): string {
  const own = mounts.filter(({ purpose }) => purpose === 'workspace' || purpose === 'extra');
  const may = (['write', 'read'] as const).flatMap((access) => {
    const paths = own.filter((mount) => mount.access === access).map(({ path }) => path);
    return paths.length > 0 ? `${access} ${paths.join(', ')}` : [];
  });
  return `Confined as ${user}, and may ${may.join(' and ')}.`;
}
