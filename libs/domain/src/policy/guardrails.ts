import { RE2JS } from 're2js';
import { mapInSteps } from '../steps.js';
import type { Question } from '../question.js';
import { parseInvocation } from './invocation.js';
import { namedPaths, textOf, type ParsedQuestion } from './named-paths.js';
import { isInside, realPath } from './path-glob.js';
import { opensSensitiveFile } from './opened-secrets.js';
import type { GuardrailKey, Guardrails } from './policy.js';
import { globMayBeSensitive, isSensitivePath, mentionsSensitivePath } from './sensitive-paths.js';
import { isShell } from '../shell/shells.js';
import type { Step } from '../shell/steps.js';
import { nameSet, programOf, joinWords, type Word } from '../shell/word.js';
import type { GuardrailReason } from '../reasons.js';

/** Compiled at its first use, since every server would otherwise wait for that as it starts. */
function anyOf(...patterns: string[]): { test(text: string): boolean } {
  let compiled: RE2JS | undefined;
  return { test: (text) => (compiled ??= RE2JS.compile(`(?i)${patterns.join('|')}`)).test(text) };
}

const DESTRUCTIVE_TEXT = anyOf(
  String.raw`\brm\s+(?:-\S+\s+)*(?:-[a-z]*(?:r[a-z]*f|f[a-z]*r)|-[a-z]*[rf][a-z]*\s+["']?[/~*])`,
  String.raw`\brm\s+(?:-\S+\s+)*(?:(?:-[a-z]*r|--recursive)\S*\s+(?:-\S+\s+)*(?:-[a-z]*f|--force)|(?:-[a-z]*f|--force)\S*\s+(?:-\S+\s+)*(?:-[a-z]*r|--recursive))`,
  String.raw`\b(?:del|erase|rmdir|rd)\s+(?:/[a-z]\s+)*/s\b`,
  String.raw`\b(?:mkfs|fdisk|sfdisk|gdisk|parted|diskpart|wipefs)\b`,
  String.raw`\bdd\s.*\bof=(?:/dev/|\\\\\.\\)`,
  String.raw`\bformat\s+[a-z]:`,
  String.raw`\bchmod\s+(?:-\S+\s+)*0?(?:777|000)\s+["']?[/~*]`,
);

const EXFILTRATION_TEXT = anyOf(
  String.raw`\b(?:curl|wget|fetch)\b.*\|\s*(?:sudo\s+)?(?:\S*/)?(?:(?:ba|da|z|k|c)?sh|python[\d.]*|perl|ruby|node|powershell|pwsh)\b`,
  String.raw`(?:\b(?:curl|wget)\s(?:.*\s)?(?:--data|--upload-file|--form|--post-file|-[dtf])|\bnc\s.*<).*(?:\.ssh|\.aws|\.env|id_rsa)`,
);

const PRINTS_SECRET = anyOf(String.raw`\bcat\s.*(?:\.ssh/id_|\.ssh/authorized_keys|credentials|\.env)`);

const NETWORK_CLIENTS = nameSet('curl wget fetch nc ncat netcat socat scp sftp rsync ftp telnet');
const INTERPRETERS = nameSet('python perl ruby node php');

export interface Guardrail {
  readonly key: GuardrailKey;
  readonly reason: GuardrailReason;
  readonly stops: (parsed: ParsedQuestion) => boolean;
}

const commandsIn = ({ steps }: ParsedQuestion) => steps.flatMap((step) => (step.type === 'run' ? [step.words] : []));
const linesOf = (parsed: ParsedQuestion) => [textOf(parsed.question), ...commandsIn(parsed).map(joinWords)];
const allText = (parsed: ParsedQuestion) => linesOf(parsed).join('\n');

/** The guardrails that are on, in the order in which they are tried. Each checks both the raw text and the parsed words. */
export function* compileGuardrails(settings: Guardrails): Generator<void, Guardrail[]> {
  const patterns = yield* mapInSteps(settings.blockedPatterns, (pattern) => RE2JS.compile(pattern));
  const all: (Guardrail | false)[] = [
    settings.destructive && {
      key: 'block_destructive',
      reason: 'destructive_command_blocked',
      stops: (parsed) => commandsIn(parsed).some(isDestructive) || DESTRUCTIVE_TEXT.test(allText(parsed)),
    },
    settings.exfiltration && {
      key: 'block_exfiltration',
      reason: 'exfiltration_attempt_blocked',
      // Printing a secret sends it to the model, but the guardrail on sensitive paths says more plainly what is wrong.
      stops: (parsed) => exfiltrates(parsed) || (!settings.sensitivePaths && PRINTS_SECRET.test(allText(parsed))),
    },
    settings.sensitivePaths && {
      key: 'block_sensitive_paths',
      reason: 'sensitive_path_blocked',
      stops: (parsed) =>
        (settings.openedFilesOnly
          ? (opensSensitiveFile(parsed) ?? touchesSensitivePath(parsed))
          : touchesSensitivePath(parsed)) ||
        (settings.exfiltration && PRINTS_SECRET.test(allText(parsed))),
    },
    settings.outsideWorkspace && {
      key: 'block_outside_workspace',
      reason: 'outside_workspace_blocked',
      stops: (parsed) => leavesWorkspace(settings.workspaceRoot ?? parsed.resolved.cwd, parsed),
    },
    patterns.length > 0 && {
      key: 'blocked_patterns',
      reason: 'guardrail_pattern_blocked',
      stops: (parsed) => [allText(parsed), ...linesOf(parsed)].some((text) => patterns.some((each) => each.test(text))),
    },
  ];
  return all.filter((guardrail) => guardrail !== false);
}

/** A command without some of its steps, which are also taken out of its text. */
export function withoutSteps(parsed: ParsedQuestion, removed: ReadonlySet<Step>): ParsedQuestion {
  if (removed.size === 0) return parsed;
  const written = [...removed].flatMap((step) =>
    step.type === 'write' ? step.target.text : step.type === 'run' ? (step.written ?? []) : [],
  );
  const without = (text: string) => written.reduce((rest, each) => rest.replaceAll(each, ' '), text);
  const question = { ...parsed.question, summary: '', subject: without(textOf(parsed.question)), toolCall: null };
  return narrowed(
    parsed,
    question,
    parsed.steps.filter((step) => !removed.has(step)),
  );
}

/** One step of a command, as if it were all of it. */
export function stepAlone(parsed: ParsedQuestion, step: Step, text: string): ParsedQuestion {
  return narrowed(parsed, { ...parsed.question, summary: '', subject: text, toolCall: null }, [step]);
}

function narrowed({ resolved }: ParsedQuestion, question: Question, steps: readonly Step[]): ParsedQuestion {
  return { question, steps, resolved, paths: () => namedPaths(question, steps) };
}

function exfiltrates(parsed: ParsedQuestion): boolean {
  const commands = commandsIn(parsed);
  const connects = commands.some((words) => NETWORK_CLIENTS.has(programOf(words)));
  return (
    EXFILTRATION_TEXT.test(allText(parsed)) || (connects && (commands.some(runsItsInput) || namesSensitivePath(parsed)))
  );
}

function touchesSensitivePath(parsed: ParsedQuestion): boolean {
  const { kind } = parsed.question;
  if (kind === 'network') return false;
  return mentionsSensitivePath(allText(parsed), kind) || namesSensitivePath(parsed) || parsed.paths().incomplete;
}

function namesSensitivePath({ paths, resolved }: ParsedQuestion): boolean {
  const { keys, globs } = paths();
  const isSensitive = (key: string) => isSensitivePath(key) || isSensitivePath(realPath(key, resolved) ?? '');
  return keys.some(isSensitive) || globs.some(globMayBeSensitive);
}

function isDestructive(words: readonly Word[]): boolean {
  const program = programOf(words);
  if (program !== 'rm' && program !== 'chmod') return false;
  const { flags, operands, mayGainFlags } = parseInvocation(program, words.slice(1));
  const has = (name: string) => flags.some((flag) => flag.usual === name);
  const sweeping = operands.some(({ word }) => /^[/~*$]/.test(word.text));
  if (program === 'chmod') return sweeping && operands.some(({ word }) => /^(?:0?777|0+|a[+=]rwx)$/.test(word.text));
  return mayGainFlags || (has('-r') && has('-f')) || (sweeping && (has('-r') || has('-f')));
}

function runsItsInput(words: readonly Word[]): boolean {
  const program = programOf(words);
  const takesScript = words.slice(1).some((word) => !word.expansion && !word.text.startsWith('-'));
  return (isShell(program) || INTERPRETERS.has(program)) && !takesScript;
}

function leavesWorkspace(root: string, { question, resolved, paths }: ParsedQuestion): boolean {
  const { keys, incomplete } = paths();
  if (incomplete || (question.kind === 'command' && !isInside(root, resolved.cwd))) return true;
  return keys.some((key) => {
    const real = realPath(key, resolved);
    const isWindowsPath = /^[A-Za-z]:[\\/]/.test(key);
    return real === null || isWindowsPath || !isInside(root, real);
  });
}
