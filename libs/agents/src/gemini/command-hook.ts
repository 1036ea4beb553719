import type { JsonObject } from '../common/json.js';

/**
 * A hook as Gemini CLI and Qwen Code take it. They start it with bash, which would read `~/.bashrc` or `BASH_ENV`
 * first. Anything that such a file printed would spoil the reply, and they run a call whose reply they cannot read.
 */
export function commandHook(command: string, timeoutS: number): JsonObject {
  return { type: 'command', command, timeout: timeoutS * 1000, env: { SHLVL: '1', BASH_ENV: '' } };
}
