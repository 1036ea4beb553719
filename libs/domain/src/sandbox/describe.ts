import type { SandboxRecord } from './record.js';

/** What a confined process had of the user's own folders, and of the network. */
export function sandboxInWords({ user, mounts, network }: SandboxRecord): string {
  const own = mounts.filter(({ purpose }) => purpose === 'workspace' || purpose === 'extra');
  const may = (['write', 'read'] as const).flatMap((access) => {
    const paths = own.filter((mount) => mount.access === access).map(({ path }) => path);
    return paths.length > 0 ? `${access} ${paths.join(', ')}` : [];
  });
  const { providers = [], openHosts = [], ports = [] } = network ?? {};
  const open = [...new Set([...providers, ...openHosts, ...ports.map((port) => `port ${port}`)])];
  const reaches = open.length > 0 ? ` It reaches ${open.join(', ')} unasked.` : '';
  return `Confined as ${user}, and may ${may.join(' and ')}.${reaches}`;
}
