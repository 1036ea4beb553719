import type { PromptKind, Question, ToolCall } from '../question.js';

const COMMAND = /^(?:command|cmd)s?$/i;
const PATH = /(?:path|file|file_?name|dir|directory)s?$|^(?:source|destination)$/i;
/** Only the tool knows what it does with a file. */
const USES: readonly PromptKind[] = ['read', 'edit', 'write'];

/** The arguments that go by the name of a command or a path. */
export function commandsAndPathsIn(given: ToolCall['arguments']): ToolCall['arguments'] {
  return Object.fromEntries(Object.entries(given).filter(([name]) => COMMAND.test(name) || PATH.test(name)));
}

/** What a tool that Belay does not know might do, going by the names of its arguments. */
export function possibleUses(question: Question): Question[] {
  return Object.entries(commandsAndPathsIn(question.toolCall?.arguments ?? {})).flatMap(([name, value]) => {
    const texts = [value].flat().filter((each): each is string => typeof each === 'string' && each !== '');
    if (texts.length === 0) return [];
    const as = (kind: PromptKind, subject: string) => ({ ...question, kind, subject, toolCall: null });
    if (!COMMAND.test(name)) return USES.map((kind) => as(kind, texts.join('\n')));
    // A list is one command's words, or several commands.
    return [...new Set([texts.join(' '), texts.join('\n')])].map((text) => as('command', text));
  });
}
