import { noteRefusal } from '#domain/agent-notes';
import { isInside } from '#domain/policy/path-glob';
import type { SandboxRecord } from '#domain/sandbox/record';
import type { ToolCaller } from '../ports/tools.js';
import { sandboxUser, type SandboxUser } from '../sandbox/user.js';
import type { Walls } from './note-folder.js';

/**
 * Gives `use` the walls of a confined caller. Only the first call waits for anything: the next runner must raise a
 * waiting prompt again at once, or that is withdrawn.
 */
export function withWalls<Result>(
  { spec, sandbox, notes }: ToolCaller,
  use: (walls: Walls | undefined) => Result | Promise<Result>,
): Result | Promise<Result> {
  if (!spec.sandbox) return use(undefined);
  const record = sandbox();
  if (!record) throw noteRefusal('The agent is not running, so it has no notes.');
  const key = `user ${record.user}`;
  const known = notes.get<SandboxUser>(key);
  if (known) return use(wallsOf(record, known));
  return sandboxUser(record.user).then((user) => {
    notes.set(key, user);
    return use(wallsOf(record, user));
  });
}

function wallsOf({ mounts }: SandboxRecord, runsAs: SandboxUser): Walls {
  return {
    owner: runsAs.isOther ? runsAs : undefined,
    check(path, wanted) {
      const mount = mounts.findLast((each) => isInside(each.path, path));
      if (mount?.access === 'write' || (mount?.access === 'read' && wanted === 'read')) return;
      throw noteRefusal(`The sandbox does not let this agent ${wanted} ${path}. It can use local notes.`);
    },
  };
}
