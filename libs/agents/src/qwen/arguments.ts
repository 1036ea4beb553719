import type { CommandLine } from '../common/command-line.js';
import { hasShortFlag, isHeadless as hasPromptFlag } from '../gemini/arguments.js';

const SUBCOMMAND = /^(?:auth|channel|extensions|hooks?|mcp|review)$/;
const SWITCH =
  /^(?:-[cdlsy]+|--(?:bare|chat-recording|checkpointing|continue|debug|experimental-lsp|include-partial-messages|no-[\w-]+|openai-logging|sandbox|screen-reader|telemetry(?:-log-prompts)?|yolo))$/;
const TAKES_LIST =
  /^(?:-e|--(?:add-dir|allowed-mcp-server-names|allowed-tools|core-tools|disabled-slash-commands|exclude-tools|extensions|include-directories))(?:=|$)/;

/** Unlike Gemini CLI, Qwen runs one job for a prompt that is given with no flag. */
export function isHeadless(command: CommandLine): boolean {
  if (hasPromptFlag(command)) return true;
  if (command.flag('--prompt-interactive') ?? hasShortFlag(command, 'i')) return false;
  const word = firstOperand(command);
  return word !== undefined && !SUBCOMMAND.test(word);
}

function firstOperand(command: CommandLine): string | undefined {
  let takes: 'none' | 'one' | 'many' = 'none';
  for (const word of command.options) {
    if (TAKES_LIST.test(word)) takes = 'many';
    else if (word.startsWith('-')) takes = SWITCH.test(word) || word.includes('=') ? 'none' : 'one';
    else if (takes === 'none' && !/^(?:true|false)$/.test(word)) return word;
    else if (takes === 'one') takes = 'none';
  }
  return undefined;
}
