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
  /** How many bytes a blocked read asks for, if that is known. */
  readonly readsBytes?: number | undefined;
  /** Looks at every thread of the program, so it costs far more than the rest. Undefined if none waits for a terminal. */
  readonly wait?: () => ProgramWait | undefined;
}

/** What a program and all that it started are waiting for, when one of them waits for a terminal. */
export interface ProgramWait {
  /**
   * What could make it go on besides input. Of several, the first in this list:
   * - `requests`: the reader also waits for the network or for files to change, as a server or a watcher does.
   * - `work`: something runs, sleeps, or cannot be inspected.
   * - `timer`: the reader's wait has a time limit.
   */
  readonly besides: 'requests' | 'work' | 'timer' | 'nothing';
  /** The ids of the processes that wait for a terminal, as one text to compare. */
  readonly readers: string;
  /** The name of the innermost of them. */
  readonly name: string;
  /** Its main thread is in a read, which nothing but input ends. */
  readonly isBlocked: boolean;
  /** It is an interactive shell. */
  readonly isShell: boolean;
}
