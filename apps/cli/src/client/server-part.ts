import type { ServerParts } from '../../../server/src/index.js';

/** Loads one part of the server into this process. It is the CLI's only way to that code. */
export async function serverPart<Name extends keyof ServerParts>(name: Name): Promise<ServerParts[Name]> {
  return (await import('../../../server/src/index.js')).loaders[name]();
}
