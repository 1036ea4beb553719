export const PARAM_NAME = /^[A-Za-z_]\w{0,63}$/;

/** `$${name}` stands for the text `${name}`. */
const PLACEHOLDER = /\$(\$?)\{([A-Za-z_]\w*)\}/g;

/** The text that comes out as this one when placeholders are filled. */
export const withoutPlaceholders = (text: string): string => text.replaceAll(/\$\{[A-Za-z_]\w*\}/g, '$$$&');

export const missingParamMessage = (name: string): string =>
  `needs the parameter "${name}". Give it with --param ${name}=VALUE`;

/** Fills placeholders, and keeps count of which parameters were used. Placeholders inside a value stay as they are. */
export class Params {
  private readonly used = new Set<string>();

  constructor(readonly values: Readonly<Record<string, string>>) {}

  get names(): string[] {
    return [...this.used];
  }

  get unused(): string[] {
    return Object.keys(this.values).filter((name) => !this.used.has(name));
  }

  /** Marks a parameter as used. False if it was given no value. */
  use(name: string): boolean {
    this.used.add(name);
    return Object.hasOwn(this.values, name);
  }

  fill(text: string, missing: (name: string) => void): string {
    return text.replaceAll(PLACEHOLDER, (whole, escaped: string, name: string) => {
      if (escaped) return whole.slice(1);
      if (!this.use(name)) missing(name);
      return Object.hasOwn(this.values, name) ? (this.values[name] ?? '') : whole;
    });
  }

  /** A command gets its parameters as variables, so nothing is filled in: those that it reads are marked as used. */
  useThoseReadBy(command: string): void {
    for (const [, name = ''] of command.matchAll(/\$\{?([A-Za-z_]\w*)/g)) this.used.add(name);
  }
}
