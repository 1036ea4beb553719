import type { CommandLine } from '../common/command-line.js';
import type { Resumption } from '../common/resumption.js';

const TAKES_VALUE =
  /^(?:-[acmpsC]|--(?:add-dir|ask-for-approval|cd|config|disable|enable|env|local-provider|model|profile|remote|remote-auth-token-env|sandbox))$/;
const HEADLESS = /^(?:exec|e|review)$/;
const NO_MODEL =
  /^(?:a|apply|archive|completion|debug|delete|doctor|features|help|login|logout|mcp|migrate-[\w-]+|plugin|sandbox|unarchive|update)$/;
const SERVED = /^(?:agents|app-server|cloud|exec-server|mcp-server|queue|remote-control)$/;

/** The first word that is neither a flag nor a flag's value. It is the prompt if it names no subcommand. */
function subcommandOf({ argv, program }: CommandLine): string {
  const words = argv.slice(program.length);
  let takes: 'none' | 'one' | 'many' = 'none';
  for (const word of words) {
    if (word === '--') break;
    if (word === '-i' || word === '--image') takes = 'many';
    else if (word.startsWith('-')) takes = TAKES_VALUE.test(word) ? 'one' : 'none';
    else if (takes === 'none') return word;
    else if (takes === 'one') takes = 'none';
  }
  return '';
}

export function isHeadless(command: CommandLine): boolean {
  return HEADLESS.test(subcommandOf(command));
}

export function runsNoModel(command: CommandLine): boolean {
  if (command.flag('-h', '--help', '-V', '--version')) return true;
  // `debug app-server` sends a message to a model.
  return NO_MODEL.test(subcommandOf(command)) && !command.flag('app-server');
}

/** The flag or subcommand, if any, with which the session runs in a server and not in this program. */
export function servedBy(command: CommandLine): string | undefined {
  const subcommand = subcommandOf(command);
  return command.flag('--remote', '--cloud') ?? (SERVED.test(subcommand) ? subcommand : undefined);
}

/** Each `key=value` that the command line lays over the config, in order. */
export function settingsOf(command: CommandLine): string[] {
  const attached = command.argv.slice(command.program.length).flatMap((word) => /^-c(\w.*=.*)/s.exec(word)?.[1] ?? []);
  return [...command.values('-c', '--config'), ...attached];
}

export const resumption: Resumption = {
  naming: (id) => ['resume', id],
  choosing: /^--(?:last|all|include-non-interactive)$/,
  prompting: /^(?:-i|--image)$/,
  switches:
    /^--(?:all|approve-for-me|dangerously-[\w-]+|ephemeral|full-auto|ignore-[\w-]+|include-non-interactive|json|last|no-[\w-]+|oss|search|skip-git-repo-check|strict-config|trust|worktree|yolo)$/,
  lists: /^(?:-i|--image)$/,
  subcommand: HEADLESS,
};
