import type { ChosenOption, Menu } from './menu.js';

export const PROMPT_KINDS = [
  'command',
  'read',
  'edit',
  'write',
  'fetch',
  'mcp',
  'trust',
  'confirm',
  'question',
  'credential',
  'other',
  'network',
] as const;
export type PromptKind = (typeof PROMPT_KINDS)[number];

export const RISKS = ['low', 'unknown', 'high'] as const;
export type Risk = (typeof RISKS)[number];

export const CHOICES = ['allow', 'deny'] as const;
export type Choice = (typeof CHOICES)[number];

export interface ToolCall {
  readonly name: string;
  readonly arguments: Readonly<Record<string, unknown>>;
}

/** What an edit or a write would do: replace some text, set a file's whole content, or apply a patch. */
export type Change =
  | { readonly before: string; readonly after: string; readonly everywhere?: boolean }
  | { readonly content: string }
  | { readonly patch: string };

/** What an agent asks, as its adapter read it. It is unredacted, so it is never stored or shown. */
export interface Question {
  readonly kind: PromptKind;
  /** One line that says what is asked. */
  readonly summary: string;
  /** The command, the path (one per line for several), the URL, the tool's name or the question line. */
  readonly subject: string | null;
  /** The subject is provably whole and true. The policy allows a question only if it is. */
  readonly exact: boolean;
  readonly risk: Risk;
  /** The answers for which the adapter knows the keys. */
  readonly choices: readonly Choice[];
  /** False for a menu with no text field, where the Enter after typed text would pick the default. */
  readonly takesText: boolean;
  readonly menu?: Menu | undefined;
  readonly toolCall: ToolCall | null;
  /** The subject came over the agent's structured channel, and the screen shows something else. */
  readonly screenDisagrees: boolean;
  /** No question could be read: the program merely waits for its terminal. */
  readonly silent?: boolean | undefined;
  /** It asks for the approval of a plan that the agent submits, which only a person can give. */
  readonly approvesPlan?: boolean | undefined;
  /** Where a command will run, if the agent says that this is not where it was launched. */
  readonly directory?: string | undefined;
  /** Only for a person to read. It stays with the runner, so no rule sees it and no journal keeps it. */
  readonly changes?: readonly Change[] | undefined;
}

/** What the pure policy cannot look up for itself, as the runner found it. */
export interface ResolvedPaths {
  /** The agent's working directory, with links resolved. */
  readonly cwd: string;
  /** The real absolute path of each path that the policy needs, or null where it cannot be resolved. */
  readonly paths: Readonly<Record<string, string | null>>;
}

/** The redacted form of a question, which is all that events and views ever hold. */
export interface ShownQuestion {
  readonly summary: string;
  readonly subject: string | null;
  readonly toolCall: { readonly name: string; readonly arguments: Readonly<Record<string, string>> } | null;
  /** The options, if it is answered by choosing among some. */
  readonly menu?: Menu | undefined;
}

export type Answer =
  { readonly choice: Choice } | { readonly text: string } | { readonly options: readonly ChosenOption[] };

/** An answer as a person gives it, with each option named by its number or its label. */
export type GivenAnswer = Exclude<Answer, { options: unknown }> | { readonly options: readonly (number | string)[] };

export function takesAnswer({ choices, takesText, menu }: Question, answer: Answer): boolean {
  if ('choice' in answer) return choices.includes(answer.choice);
  return 'text' in answer ? takesText : menu !== undefined;
}

/** A prompt that the user's config teaches to Belay. */
export interface InterceptPattern {
  /** RE2 syntax. */
  readonly pattern: string;
  readonly description: string;
  readonly sensitive?: boolean;
  readonly risk?: Risk;
  /** The text that each answer sends. */
  readonly allow?: string;
  readonly deny?: string;
}
