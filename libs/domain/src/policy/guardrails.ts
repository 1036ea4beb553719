import { RE2JS } from 're2js';
import type { Question, ResolvedPaths } from '../question.js';
import { parseInvocation } from './invocation.js';
import { textOf, type NamedPaths } from './named-paths.js';
import { isInside, realPath } from './path-glob.js';
import type { Guardrails } from './policy.js';
import { globMayBeSensitive, isSensitivePath, mentionsSensitivePath } from './sensitive-paths.js';
import { isShell } from '../shell/shells.js';
import type { Step } from '../shell/steps.js';
import { nameSet, programOf, joinWords, type Word } from '../shell/word.js';
import type { GuardrailReason } from '../reasons.js';

const anyOf = (...patterns: string[]) => RE2JS.compile(`(?i)${patterns.join('|')}`);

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
  String.raw`\bcat\s.*(?:\.ssh/id_|\.ssh/authorized_keys|credentials|\.env)`,
  String.raw`(?:\b(?:curl|wget)\s(?:.*\s)?(?:--data|--upload-file|--form|--post-file|-[dtf])|\bnc\s.*<).*(?:\.ssh|\.aws|\.env|id_rsa)`,
);

const NETWORK_CLIENTS = nameSet('curl wget fetch nc ncat netcat socat scp sftp rsync ftp telnet');
const INTERPRETERS = nameSet('python perl ruby node php');

export interface ParsedQuestion {
  readonly question: Question;
  readonly steps: readonly Step[];
  readonly resolved: ResolvedPaths;
  readonly paths: () => NamedPaths;
}

/** The reason of the first guardrail that stops an allow. Each checks both the raw text and the parsed words. */
export function blockedBy(
  guardrails: Guardrails,
  patterns: readonly RE2JS[],
  parsed: ParsedQuestion,
): GuardrailReason | undefined {
  const { question, steps, resolved, paths } = parsed;
  const commands = steps.flatMap((step) => (step.type === 'run' ? [step.words] : []));
  const lines = [textOf(question), ...commands.map(joinWords)];
  const text = lines.join('\n');
  const namesSensitivePath = () => {
    const { keys, globs } = paths();
    const isSensitive = (key: string) => isSensitivePath(key) || isSensitivePath(realPath(key, resolved) ?? '');
    return keys.some(isSensitive) || globs.some(globMayBeSensitive);
  };

  if (guardrails.destructive && (commands.some(isDestructive) || DESTRUCTIVE_TEXT.test(text))) {
    return 'destructive_command_blocked';
  }
  if (guardrails.exfiltration) {
    const connects = commands.some((words) => NETWORK_CLIENTS.has(programOf(words)));
    if (EXFILTRATION_TEXT.test(text) || (connects && (commands.some(runsItsInput) || namesSensitivePath()))) {
      return 'exfiltration_attempt_blocked';
    }
  }
  if (
    guardrails.sensitivePaths &&
    question.kind !== 'network' &&
    (mentionsSensitivePath(text, question.kind) || namesSensitivePath() || paths().incomplete)
  ) {
    return 'sensitive_path_blocked';
  }
  if (guardrails.outsideWorkspace && leavesWorkspace(guardrails.workspaceRoot ?? resolved.cwd, parsed)) {
    return 'outside_workspace_blocked';
  }
  if (patterns.some((pattern) => pattern.test(text) || lines.some((line) => pattern.test(line)))) {
    return 'guardrail_pattern_blocked';
  }
  return undefined;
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
