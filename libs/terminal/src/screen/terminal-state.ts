/** What the kernel says about a terminal, as opposed to what its screen shows. */
export interface TerminalState {
  readonly echo: boolean;
  readonly canonical: boolean;
  /**
   * - `yes`: a foreground process is blocked reading this terminal.
   * - `listening`: one waits in select, poll or epoll, with the terminal possibly watched.
   * - `no`: provably neither.
   * - `unknown`: /proc cannot tell.
   */
  readonly reading: 'yes' | 'listening' | 'no' | 'unknown';
}
