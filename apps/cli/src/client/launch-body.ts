import { hostname } from 'node:os';
import { findConfigFile } from '#config/config-file';
import type { CommandToRun, LaunchBody } from '#contracts/api/http';
import type { TerminalSize } from '#domain/launch';
import { TERMINAL_CELLS_PER_SIDE_MAX } from '#domain/limits';
import { checkOnlyUtf8 } from './only-utf8.js';
import type { Settings } from './settings.js';

export function callerEnvironment(): Record<string, string> {
  const entries = Object.entries(process.env).filter(([name]) => !name.startsWith('BELAY_'));
  return Object.fromEntries(entries.map(([name, value = '']) => [name, value]));
}

/** A launch in the caller's directory and environment, under the caller's config. */
export function launchBody(settings: Settings, command?: CommandToRun): LaunchBody {
  checkOnlyUtf8();
  return {
    command,
    machine: hostname(),
    cwd: process.cwd(),
    env: callerEnvironment(),
    config: findConfigFile(settings.config, process.env),
  };
}

export function terminalSize(): TerminalSize | undefined {
  const { isTTY, columns, rows } = process.stdout;
  if (!isTTY || columns < 2 || rows < 1) return undefined;
  return { cols: Math.min(columns, TERMINAL_CELLS_PER_SIDE_MAX), rows: Math.min(rows, TERMINAL_CELLS_PER_SIDE_MAX) };
}
