/** What a task of a plan may do. */
export const GRANTS = ['read', 'edit', 'command', 'fetch', 'mcp'] as const;
export type Grant = (typeof GRANTS)[number];

/** What `writes: true` stands for. */
export const WRITER_GRANTS: readonly Grant[] = ['read', 'edit', 'command'];
export const READER_GRANTS: readonly Grant[] = ['read'];

/** A command or a tool can do anything, so each counts as writing. */
export function canWrite(grants: readonly Grant[]): boolean {
  return grants.some((grant) => grant === 'edit' || grant === 'command' || grant === 'mcp');
}

/** A plan that can write needs an approval and a worktree. */
export function planWrites({ tasks }: { readonly tasks: readonly { readonly grants: readonly Grant[] }[] }): boolean {
  return tasks.some(({ grants }) => canWrite(grants));
}

/** The git worktree in which a plan that can write is run. */
export interface Isolation {
  /** The real path of the repository that the plan was started in. */
  readonly checkout: string;
  readonly tree: string;
}

/**
 * The folders whose `.belay.yaml` binds a task that works in `cwd`: the plan's and its own. Both are in the checkout,
 * since a task may change or remove the file in the worktree.
 */
export function configFoldersOf(
  plan: { readonly cwd: string; readonly isolation: Isolation | null },
  cwd: string,
): string[] {
  const { isolation } = plan;
  return [...new Set([plan.cwd, isolation ? isolation.checkout + cwd.slice(isolation.tree.length) : cwd])];
}
