import { gitConfigReads, gitSubcommandAt } from './git.js';
import { hasRiskyOptions, riskyWords } from './risky-options.js';
import { names, type Word } from './word.js';

const INSPECTING = names(`ls dir cat head tail more less pwd echo which where type file stat wc findstr grep egrep fgrep
  rg uname whoami id printenv find sort uniq column cut tr jq`);
const GIT_READING = names('status diff log show rev-parse ls-files describe check-ignore');
const LISTING_OPTIONS =
  /^(?:-[alrvi]+|-n\d*|--(?:all|list|remotes|verbose|show-current|no-color|(?:sort|format|color)=.*))$/;
const LISTING_FILTERS = /^(?:-l|--list|--contains|--no-contains|--merged|--no-merged|--points-at)$/;
const REWRITING = /^(?:-u|-w|--fix.*|--write|--update.*)$/;

/** Whether a simple command only inspects files or runs the project's checks. The program counts as written. */
export function isReadOnly(words: readonly Word[]): boolean {
  if (riskyWords(words).length > 0 || (hasRiskyOptions(words) && words.some((word) => word.expansion))) return false;
  const [program = '', ...args] = words.map(({ text }) => text);
  const [first = '', second = ''] = args;
  switch (program) {
    case 'git':
      return gitReads(words.slice(1));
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
      return program === 'pytest' || INSPECTING.has(program);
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
    case 'stash':
      return rest[0] === 'list' || rest[0] === 'show';
    case 'config':
      return gitConfigReads(args.slice(at + 1));
    default:
      return GIT_READING.has(subcommand);
  }
}
