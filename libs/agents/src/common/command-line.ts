import { basename } from 'node:path';
import { ownProgramAt } from '#domain/shell/package-runners';

/** An agent's own arguments, also behind a wrapper such as `npx` or `env`. */
export class CommandLine {
  /** Undefined when no word names the agent, as with a wrapper script, whose arguments may mean something else. */
  static of(argv: readonly string[], agent: string): CommandLine | undefined {
    const names = new RegExp(`(?:^|[-_.])${agent}(?:$|[-_.@=])`, 'i');
    const from = ownProgramAt(argv.map((text) => ({ text })));
    const at = argv.findIndex(
      (word, index) => index >= from && names.test(basename(word)) && (index === from || !/^-|[\s=]/.test(word)),
    );
    if (at < 0) return undefined;
    const end = argv.indexOf('--', at);
    const rest = end < 0 ? [] : argv.slice(end);
    return new CommandLine(argv.slice(0, at + 1), argv.slice(at + 1, argv.length - rest.length), rest);
  }

  private constructor(
    /** The words that start the agent. */
    readonly program: readonly string[],
    /** The words after those, up to any `--`. */
    readonly options: readonly string[],
    /** `--` and all that follows it. */
    private readonly rest: readonly string[],
  ) {}

  get argv(): string[] {
    return [...this.program, ...this.options, ...this.rest];
  }

  /** The first of these flags that is given. */
  flag(...flags: string[]): string | undefined {
    return flags.find((flag) => this.options.some((word) => word === flag || word.startsWith(`${flag}=`)));
  }

  /** Every value that is given for any of these flags, in order. */
  values(...flags: string[]): string[] {
    return this.options.flatMap((word, at) => {
      if (flags.includes(word)) return this.options.slice(at + 1, at + 2);
      return flags.some((flag) => word.startsWith(`${flag}=`)) ? [word.slice(word.indexOf('=') + 1)] : [];
    });
  }

  value(...flags: string[]): string | undefined {
    return this.values(...flags).at(-1);
  }

  /** Adds options before the user's, where a flag that takes several values cannot take them for its own. */
  with(...options: string[]): CommandLine {
    return new CommandLine(this.program, [...options, ...this.options], this.rest);
  }

  /** Gives a flag this value in the place where it stands, or adds it. */
  withValue(flag: string, value: string): CommandLine {
    if (!this.flag(flag)) return this.with(flag, value);
    const options = this.options.map((word, at) => {
      if (this.options[at - 1] === flag) return value;
      return word.startsWith(`${flag}=`) ? `${flag}=${value}` : word;
    });
    return new CommandLine(this.program, options, this.rest);
  }
}
