import { nameSet, programOf, type Word } from './word.js';

/** Tools that run a project's programs, with the subcommands that do so. */
const PACKAGE_RUNNERS = new Map(
  Object.entries({
    npx: '',
    bunx: '',
    uvx: '',
    corepack: '',
    npm: 'exec x',
    pnpm: 'exec dlx',
    yarn: 'exec dlx',
    bundle: 'exec',
    uv: 'run',
    poetry: 'run',
    pipenv: 'run',
    pipx: 'run',
    pdm: 'run',
    hatch: 'run',
    rye: 'run',
  }),
);

/** The likely position, among the arguments of `npx` or the like, of the program that it runs. */
export function packageProgramAt(program: string, args: readonly Word[]): number | undefined {
  const verbs = PACKAGE_RUNNERS.get(program);
  if (verbs === undefined) return undefined;
  const [first, second] = args.flatMap(({ text }, at) => (text.startsWith('-') ? [] : [at]));
  if (verbs === '' || first === undefined) return first;
  return nameSet(verbs).has(args[first]?.text ?? '') ? second : undefined;
}

/** Their value is a package to install, and not yet the program. */
const PACKAGE_OPTIONS = nameSet('-p --package --from --with --spec --python');

/** Where a command's own program stands: first, or after `npx` or the like and its options. */
export function ownProgramAt(words: readonly Word[]): number {
  const args = words.slice(1).map((word, at) => (PACKAGE_OPTIONS.has(words[at]?.text ?? '') ? { text: '-' } : word));
  return (packageProgramAt(programOf(words), args) ?? -1) + 1;
}
