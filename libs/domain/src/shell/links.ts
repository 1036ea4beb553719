import { gitSubcommandAt } from './git.js';
import { nameSet, type Word } from './word.js';

const PLACING = nameSet('ln link mv cp rsync patch unzip cpio');
const GIT_PLACING =
  nameSet(`am apply bisect checkout checkout-index cherry-pick clone merge mv pull read-tree rebase reset
  restore revert sparse-checkout stash submodule switch worktree`);

/** Whether the command may create a symbolic link, so that a path that was resolved before it ran leads elsewhere. */
export function mayPlaceLinks(program: string, args: readonly Word[]): boolean {
  if (program === 'git') {
    const [subcommand, verb] = args.slice(gitSubcommandAt(args));
    if (!subcommand) return false;
    const onlyLists = /^(?:stash (?:list|show)|worktree list|submodule status)$/.test(
      `${subcommand.text} ${verb?.text ?? ''}`,
    );
    return subcommand.expansion !== undefined || (GIT_PLACING.has(subcommand.text) && !onlyLists);
  }
  // tar refuses a second operation, so one that starts by listing or creating extracts nothing.
  if (/^(?:g|bsd)?tar$/.test(program)) return !/^(?:-?[vzjJ]*[tc][a-zJ]*|--list|--create)$/.test(args[0]?.text ?? '');
  return PLACING.has(program);
}
