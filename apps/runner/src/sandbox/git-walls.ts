import { writeFileSync } from 'node:fs';
import { confining } from './bubblewrap.js';
import { Mounts } from './mounts.js';
import type { Builder } from './probe.js';
import type { Repository } from './repository.js';
import { hide } from './roots.js';
import { mountSystem } from './toolchains.js';
import { giveTo } from './user.js';

const GIT_FOLDER = '/run/belay/git';

export interface GitWalls {
  /** Where git finds its own folder inside. */
  readonly gitFolder: string;
  command(argv: readonly string[]): string[];
}

/**
 * For Belay's own git in a confined agent's repository. The agent can plant links and borrow other repositories'
 * objects, so git is shown no more than the agent is, and can write only to `gitFolder`.
 */
export function gitWalls(
  builder: Builder,
  { top, commonDir }: Repository,
  gitFolder: string,
  hidden: readonly string[],
): GitWalls {
  const [filter, empty] = [`${gitFolder}.filter`, `${gitFolder}.empty`];
  writeFileSync(filter, builder.filter);
  writeFileSync(empty, '');
  giveTo(builder.user, gitFolder);
  const mounts = new Mounts();
  mountSystem(mounts);
  mounts.add(top, 'read', 'workspace');
  if (!mounts.shows(commonDir)) mounts.add(commonDir, 'read', 'git');
  hide(mounts, hidden, top, empty);
  mounts.add(GIT_FOLDER, 'write', 'belay', gitFolder);
  const walls = { ...builder, filter, mounts: mounts.all, cwd: top };
  return { gitFolder: GIT_FOLDER, command: (argv) => confining(walls, argv) };
}
