import type { ProgramWait, TerminalState } from './terminal-state.js';
import type { PromptLine, PromptLineTracker } from './prompt-line.js';
import type { Screen } from './screen.js';

/** What an adapter sees in one reading. Each part is fetched when first used, since most readings need few. */
export class View {
  private knownRows: readonly string[] | undefined;
  private knownState: TerminalState | undefined;
  private knownWait: { readonly wait: ProgramWait | undefined } | undefined;
  private knownLine: { readonly line: PromptLine | undefined } | undefined;

  constructor(
    readonly screen: Screen,
    private readonly lines: PromptLineTracker,
    private readonly probe: () => TerminalState,
  ) {}

  get rows(): readonly string[] {
    return (this.knownRows ??= this.screen.rows());
  }

  get state(): TerminalState {
    return (this.knownState ??= this.probe());
  }

  /** Undefined unless the program is known to wait for the terminal. */
  get wait(): ProgramWait | undefined {
    const { reading, wait } = this.state;
    return (this.knownWait ??= { wait: reading === 'yes' || reading === 'listening' ? wait?.() : undefined }).wait;
  }

  get line(): PromptLine | undefined {
    return (this.knownLine ??= { line: this.lines.read(() => this.state.reading === 'yes') }).line;
  }

  /** Keys were typed at the cursor's line, and the program has neither left that line nor gone back to reading. */
  get isTakingKeys(): boolean {
    const line = this.knownLine?.line;
    return this.knownState?.reading === 'no' && line !== undefined && line.typedAt && !line.above;
  }

  /** The program was seen to wait at a line that has been typed at, which is no new question until it prints again. */
  get waitsAtTypedLine(): boolean {
    const [line, reading] = [this.knownLine?.line, this.knownState?.reading];
    return (reading === 'yes' || reading === 'listening') && line !== undefined && line.typedAt && !line.above;
  }

  /** Whether the reading used the kernel's state, which can change without any output. */
  get usedState(): boolean {
    return this.knownState !== undefined;
  }
}
