import { builtinEffects } from './builtins.js';
import type { Effect } from './effect.js';
import { ownProgramAt } from './package-runners.js';
import { scriptCommands } from './script-commands.js';
import { isShell, quotesLikeBash, shellEffects } from './shells.js';
import { insideWrapper, valueOf, type Surroundings } from './surroundings.js';
import { nameSet, programOf, type Word } from './word.js';
import { WRAPPERS } from './wrapper-table.js';
import { wrapperEffects } from './wrappers.js';

const NESTING_MAX = 16;
const RUN_ELSEWHERE = nameSet('ssh sudo doas su runuser pkexec gosu su-exec setpriv chroot nsenter firejail bwrap');
const SET_UP_AND_RUN = nameSet('op doppler infisical aws-vault dotenv dotenvx mise devbox flox pixi');
const CONTAINER_TOOLS = nameSet('docker podman nerdctl kubectl docker-compose');

/** Why a command cannot be changed from outside, and the program that is the cause. */
export interface Obstacle {
  /**
   * `elsewhere`: it runs as another user, in a container or on another machine. `built`: it is put together as the
   * launch runs. `unknown`: the program before it changes its variables in ways that are not known here.
   */
  readonly kind: 'elsewhere' | 'built' | 'unknown';
  readonly program: string;
}

/** A command that a launch runs, behind however many wrappers and scripts. */
export interface InnerCommand {
  readonly words: readonly Word[];
  readonly around: Surroundings;
  readonly obstacle?: Obstacle | undefined;
  /** The whole launch with these words in the command's place. Those among them that it had stay as they were. */
  readonly rewrite: (words: readonly Word[]) => string[];
}

/** Every command of a launch, its wrappers included. A package runner and its package count as one. */
export function innerCommands(argv: readonly string[], around: Surroundings): InnerCommand[] {
  const rewrite = (words: readonly Word[]) => words.map(({ text }) => text);
  return withInner({ words: argv.map((text) => ({ text })), around, rewrite }, 0);
}

function withInner(command: InnerCommand, depth: number): InnerCommand[] {
  if (depth > NESTING_MAX) return [command];
  return [command, ...directlyIn(command).flatMap((inner) => withInner(inner, depth + 1))];
}

function directlyIn(outer: InnerCommand): InnerCommand[] {
  const program = programOf(outer.words);
  const args = outer.words.slice(1);
  const behind = (kind: Obstacle['kind']) => ({ ...outer, obstacle: outer.obstacle ?? { kind, program } });
  if (ownProgramAt(outer.words) > 0) {
    const runs = outer.words.slice(ownProgramAt(outer.words));
    return WRAPPERS.has(programOf(runs)) || isShell(programOf(runs)) ? broughtAbout({ runs }, outer) : [];
  }
  if (CONTAINER_TOOLS.has(program)) return inContainer(args).map((words) => ({ ...behind('elsewhere'), words }));
  if (isShell(program)) {
    const scripts = shellEffects(program, args).filter((effect) => 'script' in effect);
    return scripts.flatMap((script) => broughtAbout(script, quotesLikeBash(program) ? outer : behind('built')));
  }

  const effects = [...builtinEffects(program, args), ...wrapperEffects(program, args)];
  if (SET_UP_AND_RUN.has(program)) {
    const dashes = args.findIndex(({ text }) => text === '--');
    return dashes < 0 ? [] : broughtAbout({ runs: args.slice(dashes + 1) }, behind('unknown'));
  }
  const isElsewhere =
    RUN_ELSEWHERE.has(program) || effects.some((each) => 'changes' in each && each.changes === 'links');
  const isBuilt = program === 'watch' || effects.some((effect) => 'unreadable' in effect);
  return effects.flatMap((effect) =>
    broughtAbout(effect, isElsewhere ? behind('elsewhere') : isBuilt ? behind('built') : outer),
  );
}

/** Which options take a value is not known, so the command may start at any word that follows an operand. */
function inContainer(args: readonly Word[]): (readonly Word[])[] {
  const verb = args.findIndex(({ text }) => text === 'run' || text === 'exec');
  const mayStart = (at: number) => verb >= 0 && at > verb + 1 && !/^-(?!-$)/.test(args[at - 1]?.text ?? '');
  return args.flatMap(({ text }, at) => (mayStart(at) && !CONTAINER_TOOLS.has(text) ? [args.slice(at)] : []));
}

function broughtAbout(effect: Effect, outer: InnerCommand): InnerCommand[] {
  const { words, around, rewrite } = outer;
  const program = programOf(words);
  const built = outer.obstacle ?? ({ kind: 'built', program } as const);
  if ('runs' in effect) {
    const at = words.length - effect.runs.length;
    const isTail = !effect.guessed && effect.runs.every((word, index) => word === words[at + index]);
    return [
      {
        words: effect.runs,
        around: insideWrapper(program, words.slice(1, at), around),
        obstacle: isTail ? outer.obstacle : built,
        rewrite: (inner) => rewrite([...words.slice(0, at), ...inner]),
      },
    ];
  }
  if (!('script' in effect)) return [];
  const at = words.findIndex(({ text }, index) => index > 0 && text === effect.script);
  const source = valueOf(words[at] ?? { text: effect.script }, around) ?? effect.script;
  return scriptCommands(source, around).map((command) => ({
    ...command,
    obstacle: at < 0 || effect.guessed || !command.rewrite ? built : outer.obstacle,
    rewrite: (inner) => rewrite(words.with(at, { text: command.rewrite?.(inner) ?? source })),
  }));
}
