import type { CommandLine } from '../common/command-line.js';
import type { Resumption } from '../common/resumption.js';

const WITHOUT_MODEL =
  'agent auth completion console db debug export import mcp models plug plugin providers session stats uninstall upgrade'.split(
    ' ',
  );
/** These run a model, in some other way than the TUI that Belay reads. */
const WITH_MODEL = ['acp', 'attach', 'github', 'pr', 'run', 'serve', 'web'];
/** Any other flag may take the next word for its value. */
const SWITCH =
  /^(?:-c|--(?:print-logs|pure|continue|fork|auto|yolo|dangerously-skip-permissions|mini|mdns|thinking|no-.*|.*=.*))$/s;

function optionsOf({ argv, program }: CommandLine): string[] {
  const words = argv.slice(program.length);
  return words.includes('--') ? words.slice(0, words.indexOf('--')) : words;
}

/** Undefined for the TUI, whose first word may be a project's folder. */
export function subcommandOf(command: CommandLine): string | undefined {
  const options = optionsOf(command);
  const first = options.find((word, at) => {
    const before = options[at - 1] ?? '';
    return !word.startsWith('-') && (!before.startsWith('-') || SWITCH.test(before));
  });
  return [...WITH_MODEL, ...WITHOUT_MODEL].find((name) => name === first);
}

export function isHeadless(command: CommandLine): boolean {
  return subcommandOf(command) === 'run';
}

export function runsNoModel(command: CommandLine): boolean {
  const onlyPrints = optionsOf(command).some(
    (word, at, all) => /^(?:-h|-v|--help|--version)$/.test(word) && all[at + 1] !== 'false',
  );
  return onlyPrints || WITHOUT_MODEL.includes(subcommandOf(command) ?? '');
}

export const resumption: Resumption = {
  naming: (id) => ['--session', id],
  choosing: /^(?:-[cs]|--(?:continue|session|fork))$/,
  prompting: /^--prompt$/,
  switches: SWITCH,
  lists: /^--cors$/,
  subcommand: /^run$/,
  takesFolder: true,
};
