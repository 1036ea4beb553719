import { DIRECT_TERMINAL } from '#domain/launch';

/** These describe the terminal that the user typed in, which is not the agent's. */
const OUTER_TERMINAL = new Set(['COLUMNS', 'LINES', 'TERMCAP', 'TMUX', 'TMUX_PANE', 'STY', 'WINDOW', 'WINDOWID']);

/** The environment that an agent gets: the one asked for, less the variables that would let it reach Belay. */
export function agentEnvironment(env: Readonly<Record<string, string>>, cwd: string): Record<string, string> {
  const kept = Object.entries(env).filter(
    ([name]) => !name.startsWith('BELAY_') && name !== 'NATS_SERVER' && !OUTER_TERMINAL.has(name),
  );
  return { ...Object.fromEntries(kept), TERM: env[DIRECT_TERMINAL] || 'xterm-256color', PWD: cwd };
}
