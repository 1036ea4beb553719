import { gitConfigReads, gitSubcommandAt } from './git.js';
import { mayExpandIntoRisk, riskyWords } from './risky-options.js';
import { nameSet, type Word } from './word.js';

/** Programs and subcommands that change no file and run no code of the project's, except through a risky option. */
export const INSPECTING =
  nameSet(`ls pwd cd cat head tail wc stat file du df tree find grep egrep fgrep rg diff cmp comm
  sort uniq cut tr nl tac column sed jq echo printf seq basename dirname realpath readlink which type uname whoami id
  true false test [ sha256sum md5sum`);
export const GIT_INSPECTING: readonly string[] = [
  ...nameSet(`status diff log show blame grep shortlog describe rev-parse rev-list ls-files ls-tree cat-file merge-base
    show-ref check-ignore`),
  ...['stash list', 'stash show', 'worktree list', 'reflog show'],
];
/** These also change nothing, but wait for keys, print secrets or belong to Windows, so no profile allows them. */
const OTHER_READERS = nameSet('more less printenv dir where findstr');
const LISTING_OPTIONS =
  /^(?:-[alrvi]+|-n\d*|--(?:all|list|remotes|verbose|show-current|no-color|(?:sort|format|color)=.*))$/;
const LISTING_FILTERS = /^(?:-l|--list|--contains|--no-contains|--merged|--no-merged|--points-at)$/;
const REWRITING = /^(?:-u|-w|--fix.*|--write|--update.*)$/;

/** Whether a simple command only inspects files or runs the project's checks. `./ls` is not `ls` here. */
export function isReadOnly(words: readonly Word[]): boolean {
  if (riskyWords(words).length > 0 || mayExpandIntoRisk(words)) return false;
  const [program = '', ...args] = words.map(({ text }) => text);
  const [first = '', second = ''] = args;
  switch (program) {
    case 'git':
      return gitReads(words.slice(1));
    case 'command':
      return first === '-v';
    case 'go':
      return ['test', 'vet', 'doc'].includes(first);
    case 'cargo':
      return ['test', 'check'].includes(first);
    case 'npm':
    case 'pnpm':
    case 'yarn':
      return ['test', 'lint'].includes(first === 'run' ? second : first) && !args.some((arg) => REWRITING.test(arg));
    case 'python':
    case 'python3':
      return first === '-m' && ['unittest', 'pytest'].includes(second);
    default:
      return program === 'pytest' || INSPECTING.has(program) || OTHER_READERS.has(program);
  }
}

function gitReads(args: readonly Word[]): boolean {
  const at = gitSubcommandAt(args);
  const [subcommand = '', ...rest] = args.slice(at).map(({ text }) => text);
  switch (subcommand) {
    case 'branch':
    case 'tag': {
      // A bare name creates the branch or tag, unless an option makes it a filter.
      const filters = rest.some((text) => LISTING_FILTERS.test(text));
      return rest.every((text) =>
        text.startsWith('-') ? LISTING_OPTIONS.test(text) || LISTING_FILTERS.test(text) : filters,
      );
    }
    case 'remote':
      return [undefined, 'show', 'get-url'].includes(rest.find((text) => text !== '-v' && text !== '--verbose'));
    case 'config':
      return gitConfigReads(args.slice(at + 1));
    default:
      return GIT_INSPECTING.includes(subcommand) || GIT_INSPECTING.includes(`${subcommand} ${rest[0] ?? ''}`);
  }
}
