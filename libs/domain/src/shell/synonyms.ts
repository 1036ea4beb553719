import { gitSubcommandAt } from './git.js';
import { nameSet, programOf, type Word } from './word.js';

/** Each entry is a usual name and then its other names. */
const byAlias = (list: string): ReadonlyMap<string, string> =>
  new Map(
    list.split(',').flatMap((entry) => {
      const [usual = '', ...others] = nameSet(entry);
      return [usual, ...others].map((name) => [name, usual] as const);
    }),
  );

const NPM = byAlias(`install add i in ins inst insta instal isnt isnta isntal isntall, ci clean-install ic install-clean
  isntall-clean, install-test it, install-ci-test cit clean-install-test sit, uninstall unlink remove rm r un,
  update up upgrade udpate, run run-script rum urn, test t tst, exec x, config c, init create innit, link ln, ls list,
  rebuild rb, dedupe ddp, owner author, dist-tag dist-tags, view info show v, search find s se, version verison,
  adduser add-user, publish, unpublish, deprecate, access, audit, cache, explore, login, logout, org, pack, pkg,
  profile, prune, restart, set, get, start, stop, team, token`);

const SUBCOMMANDS = new Map(
  Object.entries({
    bun: byAlias('install i, add a, remove rm uninstall, create c'),
    cargo: byAlias('build b, check c, doc d, run r, test t, remove rm'),
    gem: byAlias('install i, uninstall, push, yank, update, owner'),
    bundle: byAlias('install i, exec e ex exe'),
    composer: byAlias('install i, update u upgrade, require r, remove rm uninstall, run-script run'),
    conda: byAlias('remove uninstall, update upgrade'),
    brew: byAlias('install instal, uninstall remove rm uninstal'),
    git: byAlias('add stage, blame annotate, init init-db'),
    npm: NPM,
    pnpm: byAlias(`install i, remove rm uninstall un uni, update up upgrade, run run-script, test t tst, link ln,
      list ls, rebuild rb, install-test it, config c`),
    yarn: byAlias('upgrade up'),
  }),
);
/** These take any start of a subcommand that fits only one. */
const ABBREVIATE = nameSet('npm gem bundle composer');

/** The one name for all spellings of a subcommand: `install` for npm's `i`. */
export function usualSubcommand(program: string, given: string): string {
  const known = SUBCOMMANDS.get(program);
  const name = program === 'npm' ? given.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`) : given;
  const exact = known?.get(name);
  if (exact !== undefined || !known || !ABBREVIATE.has(program) || name.length < 2) return exact ?? given;
  const [only, ...others] = new Set([...known].flatMap(([each, usual]) => (each.startsWith(name) ? usual : [])));
  return only !== undefined && others.length === 0 ? only : given;
}

type Flags = Readonly<Record<string, string>>;
const FORCE = { '--force': '-f' };
const NODE_FLAGS = { '--global': '-g', '--save-dev': '-D', '--dev': '-D', '--recursive': '-r', ...FORCE };

/** By program, and for git by subcommand too. A flag that stands for several has them all. */
const FLAGS = new Map(
  Object.entries<Flags>({
    rm: { '-R': '-r', '--recursive': '-r', ...FORCE },
    chmod: { '--recursive': '-R' },
    chown: { '--recursive': '-R' },
    curl: { '--request': '-X', '--data': '-d', '--upload-file': '-T', '--insecure': '-k' },
    'git add': { '--all': '-A', '--no-ignore-removal': '-A', '--update': '-u', ...FORCE },
    'git branch': {
      '--delete': '-d',
      '--move': '-m',
      '--copy': '-c',
      '-D': '-d -f',
      '-M': '-m -f',
      '-C': '-c -f',
      ...FORCE,
    },
    'git checkout': FORCE,
    'git clean': { '--dry-run': '-n', ...FORCE },
    'git commit': { '--no-verify': '-n', '--all': '-a', '--message': '-m' },
    'git fetch': { '--prune': '-p', ...FORCE },
    'git pull': { '--rebase': '-r', ...FORCE },
    'git push': { '--delete': '-d', '--set-upstream': '-u', '--branches': '--all', ...FORCE },
    'git rebase': { '--interactive': '-i' },
    'git restore': { '--staged': '-S', '--worktree': '-W' },
    'git rm': FORCE,
    'git switch': { '--discard-changes': '-f', '--create': '-c', '--force-create': '-C', ...FORCE },
    'git tag': { '--delete': '-d', ...FORCE },
    'git worktree': FORCE,
    npm: NODE_FLAGS,
    pnpm: NODE_FLAGS,
    yarn: NODE_FLAGS,
    bun: NODE_FLAGS,
    pip: { '--upgrade': '-U', '--requirement': '-r', '--editable': '-e', '--index-url': '-i' },
    cargo: { '--package': '-p', '--release': '-r', ...FORCE },
  }),
);

/** The one name for all spellings of a flag: `-r` for `-R` and `--recursive`. Git's `-D` is both `-d` and `-f`. */
export function usualFlags(command: string, name: string): string[] {
  const abbreviated = name.startsWith('--') && name.length > 2;
  const entries = Object.entries(FLAGS.get(command) ?? {});
  const found =
    entries.find(([other]) => other === name) ?? entries.find(([other]) => abbreviated && other.startsWith(name));
  return found?.[1].split(' ') ?? [name];
}

const plain = (...texts: string[]): Word[] => texts.map((text) => ({ text }));
const OWN_COMMANDS = nameSet('run install i add exec dlx x');

/** A command, and the other ways of writing what it does, or a part of that. A deny on any of them is meant for it. */
export function formsOf(words: readonly Word[]): (readonly Word[])[] {
  const program = programOf(words);
  const args = words.slice(1);
  // `npx vercel@latest` runs `vercel`.
  const unversioned = words[0]?.text.replace(/(?<=\w)@[^/]*$/, '');
  if (unversioned && unversioned !== words[0]?.text) return [words, [{ text: unversioned }, ...args]];
  if (program === 'python') {
    const at = args.findIndex(({ text }) => /^-[A-Za-z]*?m/.test(text));
    const attached = args[at]?.text.replace(/^-[A-Za-z]*?m/, '') ?? '';
    const module = [...(attached ? plain(attached) : []), ...args.slice(at + 1)];
    return [words, ...(at >= 0 && module.length > 0 ? formsOf(module) : [])];
  }
  return [
    words,
    ...otherForms(program, args).flatMap((form) => [form, ...withBareNames(form)]),
    ...withBareNames(words),
  ];
}

function otherForms(program: string, args: readonly Word[]): Word[][] {
  if (program === 'git') return gitForms(args);
  if (program.startsWith('git-')) return [[...plain('git', program.slice(4)), ...args]];
  if (/^pip[\d.]*$/.test(program))
    return ['pip', 'pip3', 'python -m pip', 'python3 -m pip'].map((pip) => [...plain(...pip.split(' ')), ...args]);
  if (program === 'uv')
    return args[0]?.text === 'pip'
      ? otherForms('pip', args.slice(1))
      : args[0]?.text === 'tool' && args[1]?.text === 'run'
        ? [[...plain('uvx'), ...args.slice(2)]]
        : [];
  if (program === 'npx') return [[...plain('npm', 'exec'), ...args]];
  return /^(?:npm|pnpm|yarn|bun)$/.test(program) ? nodeForms(program, args) : [];
}

function nodeForms(program: string, args: readonly Word[]): Word[][] {
  const at = args.findIndex(({ text }) => !text.startsWith('-'));
  if (at < 0)
    return program === 'yarn' && !args.some(({ text }) => /^(?:-[vh]|--version|--help)$/.test(text))
      ? [[...plain('yarn', 'install'), ...args]]
      : [];
  const verb = usualSubcommand(program, args[at]?.text ?? '');
  const rest = args.toSpliced(at, 1);
  const as = (...start: string[]) => [[...plain(...start), ...rest]];
  const isGlobal = args.some(
    ({ text }, index) => text === '--location=global' || (text === 'global' && args[index - 1]?.text === '--location'),
  );
  const script = args[at + 1]?.text ?? '';
  const runsWithoutRun = (name: string) =>
    program === 'npm' ? /^(?:test|start|stop|restart)$/.test(name) : !OWN_COMMANDS.has(name);
  return [
    ...(isGlobal ? as(program, verb, '-g') : []),
    ...(verb === 'exec' && program === 'npm' ? as('npx') : []),
    ...(verb === 'install-test' ? as(program, 'install') : []),
    ...(verb === 'install-ci-test' ? as(program, 'ci') : []),
    ...(verb === 'add' ? as(program, 'install') : []),
    ...(verb === 'install' && program !== 'npm' && rest.some(({ text }) => !text.startsWith('-'))
      ? as(program, 'add')
      : []),
    ...(verb === 'npm' && program === 'yarn' ? as(program) : []),
    ...(verb === 'run' && runsWithoutRun(script) && script !== '' ? as(program) : []),
    ...(runsWithoutRun(verb) && !args[at]?.expansion ? as(program, 'run', verb) : []),
  ];
}

const abbreviates = (text: string, option: string, least: number): boolean =>
  text.length >= least && option.startsWith(text.replace(/=.*/s, ''));

/** A push can force or delete through its refspecs, and through options of other names. */
function gitForms(args: readonly Word[]): Word[][] {
  const at = gitSubcommandAt(args);
  if (args[at]?.text !== 'push') return [];
  const rest = args.slice(at + 1);
  const has = (test: (text: string) => boolean) => rest.some(({ text }) => test(text));
  const mirrors = has((text) => abbreviates(text, '--mirror', 3));
  const forces = mirrors || has((text) => text.startsWith('+') || abbreviates(text, '--force-with-lease', 9));
  const deletes = mirrors || has((text) => /^\+?:./.test(text) || abbreviates(text, '--prune', 5));
  const branches = rest.map((word) =>
    word.text.startsWith('-') || word.expansion
      ? word
      : { text: word.text.replace(/^\+?(?:[^:]*:(?!\/\/))?(?:(?:refs\/)?heads\/)?/, '') },
  );
  const start = [
    ...plain('git'),
    ...args.slice(0, at + 1),
    ...plain(...(forces ? ['--force'] : []), ...(deletes ? ['--delete'] : [])),
  ];
  return [
    [...start, ...rest],
    [...start, ...branches],
  ];
}

/** `lodash@4` and `requests==2.31` name the packages `lodash` and `requests`. */
function withBareNames(words: readonly Word[]): Word[][] {
  if (!/^(?:npm|npx|pnpm|yarn|bunx?|pip[\d.x]*|uvx?|poetry|cargo|go)$/.test(programOf(words))) return [];
  const bare = words.map((word) =>
    word.expansion || word.text.startsWith('-')
      ? word
      : { text: word.text.replace(/(?<=\w)(?:@|[=~!]=|[<>[]).*/s, '') },
  );
  return bare.some(({ text }, at) => text !== words[at]?.text) ? [bare] : [];
}
