import type { Command, CommandArgument, Redirection, SyntaxNode } from 'unbash';

export interface ConstantOutput {
  readonly program: string;
  readonly text: string;
}

/** What a substitution such as `$(cat <<'EOF' … EOF)` or `$(echo hi)` prints, if that can only ever be one text. */
export function constantOutput(node: SyntaxNode): ConstantOutput | undefined {
  if (node.type !== 'CommandExpansion' || !node.text.startsWith('$(') || node.script?.errors?.length) return undefined;
  const [statement, ...others] = node.script?.commands ?? [];
  if (statement?.command.type !== 'Command' || statement.background || others.length > 0) return undefined;
  const { command } = statement;
  const text = command.prefix.length === 0 ? outputOf(command) : undefined;
  if (text === undefined) return undefined;
  let end = text.length;
  while (text[end - 1] === '\n') end--;
  return { program: command.name?.text ?? '', text: text.slice(0, end) };
}

function outputOf({ name, args, redirects: [input, ...others] }: Command): string | undefined {
  if (name?.text === 'cat') return input && args.length + others.length === 0 ? contentOf(input) : undefined;
  const texts = args.map(literalOf);
  if (input || !texts.every((text) => text !== undefined) || texts[0]?.startsWith('-')) return undefined;
  // Shells disagree on whether `echo` reads escapes.
  if (name?.text === 'echo') return texts.some((text) => text.includes('\\')) ? undefined : texts.join(' ');
  return name?.text === 'printf' ? formatted(texts) : undefined;
}

function contentOf(input: Redirection): string | undefined {
  if (input.descriptor) return undefined;
  if (input.type === 'HereString') return input.target && literalOf(input.target);
  if (input.type !== 'HereDoc' || !input.closing || !input.delimiter) return undefined;
  const { text } = input.body;
  // Inside a substitution, some versions of bash join continued lines even under a quoted delimiter.
  if ((input.delimiter.quoted ? /\\\n/ : /[$`\\]/).test(text)) return undefined;
  return input.operator === '<<-' ? text.replace(/^\t+/gm, '') : text;
}

function formatted([format, ...values]: readonly string[]): string | undefined {
  if (format === undefined || /%(?!s)|\\(?!n)/.test(format)) return undefined;
  const pieces = format.replaceAll(String.raw`\n`, '\n').split('%s');
  return pieces.length === values.length + 1 ? String.raw({ raw: pieces }, ...values) : undefined;
}

function literalOf(word: CommandArgument): string | undefined {
  if (word.type !== 'Word' || /^~|[=:]~/.test(word.text)) return undefined;
  const parts = word.parts?.flatMap<SyntaxNode>((part) => (part.type === 'DoubleQuoted' ? part.parts : part)) ?? [];
  return parts.every(({ type }) => type === 'Literal' || type === 'SingleQuoted') ? word.value : undefined;
}
