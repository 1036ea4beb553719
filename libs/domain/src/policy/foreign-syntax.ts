import { parseCommandPattern, writtenWords, type CommandPattern } from './command-pattern.js';
import type { Match, Rule } from './policy.js';

/** How Claude Code, Gemini CLI, Copilot CLI and Cursor name a command in their own settings. */
const SHELL_TOOL = /^\s*(bash|shell|shelltool|run_shell_command)\((.*)\)\s*$/is;
const ANY_TOOL = /^\s*[A-Z]\w*\(.*\)\s*$/s;
/** In `npm run test:*` the colon belongs to the script's name. */
const NAMES_TASKS =
  /^(?:\S+ run(?:-script)? |(?:yarn|pnpm|bun|rake|(?:\S*\/)?(?:gradlew?|mvnw?|rails)|task|just) |php artisan )/;
const REGEX_OR_GLOB =
  /^\^|\$$|^\S*\.[*+]|\.[*+]\s*-|^(?!git config )(?:git|npm|pnpm|yarn|cargo|docker|kubectl) .*\.[*+](?:\s|$)|\\[bsSdw]|\([^\s()]*\|[^\s()]*\)|\{\w[^\s{}]*,[^\s{}]*\}/;

/**
 * All that the author of a deny or an ask may have meant, since in other tools `git push:*` and `git push*` take any
 * further words. An allow is only ever read as it is written.
 */
export function readingsOf(written: string): CommandPattern[] {
  const [, tool = 'bash', inner = written] = SHELL_TOOL.exec(written) ?? [];
  const pattern = parseCommandPattern(inner);
  const last = pattern.words.at(-1) ?? '';
  if (!last.endsWith('*') || pattern.open) return [{ ...pattern, open: pattern.open || !/^bash$/i.test(tool) }];
  const bare = pattern.words.with(-1, last.replace(/:?\*+$/, '')).filter((word) => word !== '');
  return [pattern.words, bare].map((words) => ({ ...pattern, words, open: true }));
}

export interface Misreading {
  readonly matcher: keyof Match;
  readonly at: number;
  readonly message: string;
}

/** The patterns of a rule that seem to be written for another tool, and that do not match as they would there. */
export function misreadingsIn({ match, action }: Rule): Misreading[] {
  const each = (matcher: 'commands' | 'paths' | 'tools', check: (pattern: string) => string | undefined) =>
    (match[matcher] ?? []).flatMap((pattern, at) => {
      const message = check(pattern);
      return message === undefined ? [] : [{ matcher, at, message }];
    });
  return [
    ...each('commands', (pattern) => commandMisreading(pattern, action === 'allow')),
    ...each('paths', (glob) => (ANY_TOOL.test(glob) ? matchesNothing('write only the glob') : undefined)),
    ...each('tools', (name) =>
      /^mcp__(?:(?!__)[^*])+$/.test(name) ? matchesNothing(`write \`${name}__*\` for a server's tools`) : undefined,
    ),
  ];
}

const matchesNothing = (fix: string): string => `is in another tool's syntax, and matches nothing here; ${fix}`;

function commandMisreading(written: string, allows: boolean): string | undefined {
  const inner = SHELL_TOOL.exec(written)?.[2];
  const pattern = inner ?? written;
  const endsInColon = /[^\s:]:\*$/.test(pattern.trim()) && !NAMES_TASKS.test(pattern);
  if (allows && (inner !== undefined || endsInColon))
    return matchesNothing(`write \`${pattern.trim().replace(/:\*$/, ' *')}\`, or use \`belay policy import\``);
  if (ANY_TOOL.test(pattern) || /^(?:Bash\s*$|Bash\()/.test(pattern))
    return matchesNothing('write only the command, and put files under `paths`');
  if (/:\*\s/.test(pattern) && !NAMES_TASKS.test(pattern) && !/:\/\/|\w\/|=/.test(pattern) && !allows)
    return 'has `:*`, which here matches only a word with a colon; a last lone `*` takes any further words';
  const unquoted = writtenWords(pattern).filter((word) => !/["']/.test(word));
  return REGEX_OR_GLOB.test(unquoted.join(' '))
    ? 'looks like a regex or a glob, but only `*` is special here; write one pattern for each command, or use `command_regex`'
    : undefined;
}
