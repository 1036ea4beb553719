import { inlineCodeAt } from '../shell/interpreters.js';
import { baseName, programOf } from '../shell/word.js';
import { filePartsOf, type FilePart } from './file-parts.js';
import { looseWordsOf, type ParsedQuestion } from './named-paths.js';
import { asksAboutFiles } from './parts.js';
import { realPath } from './path-glob.js';
import { globMayBeSensitive, isSensitivePath } from './sensitive-paths.js';

/** Projects commit these to show which settings there are. */
const TEMPLATE = /^\.env\.(?:.*\.)?(?:example|sample|template|dist)$/i;
const IN_GIT = /(?:^|\/)\.git(?:\/|$)/i;

/** Where build tools keep their logins, and what projects usually call their own secrets. */
const TOOL_SECRETS = new RegExp(
  `(?:^|/)(?:${[
    String.raw`\.cargo/credentials\.toml|\.m2/settings(?:-security)?\.xml|\.gradle/gradle\.properties`,
    String.raw`\.docker/config\.json|gh/hosts\.yml|pypoetry/auth\.toml|\.config/gcloud/.+`,
    String.raw`\.?secrets\.(?:ya?ml|json|toml|properties)|[^/]+\.(?:jks|keystore|tfstate)`,
    String.raw`(?:prod|production|staging|dev|local|secrets?)\.env`,
  ].join('|')})$`,
  'i',
);

const isSensitive = (path: string): boolean =>
  (isSensitivePath(path) || TOOL_SECRETS.test(path)) && !TEMPLATE.test(baseName(path));

/**
 * Whether a question reads or writes a sensitive file. Text that only mentions one, such as a commit's message or a line
 * for `.gitignore`, does not count. Undefined for a kind of question whose files are not known.
 */
export function opensSensitiveFile({ question, steps, resolved, paths }: ParsedQuestion): boolean | undefined {
  const leadsToOne = (key: string) => isSensitive(key) || isSensitive(realPath(key, resolved) ?? '');
  if (asksAboutFiles(question))
    return paths().keys.some((key) => leadsToOne(key) || globMayBeSensitive(key) || IN_GIT.test(key));
  if (question.kind !== 'command') return undefined;

  const opens = ({ kind, text, path, doubt }: FilePart): boolean => {
    // To an unknown program, a bare word is more likely a name than a file.
    if (!path || (doubt === 'program' && !/[./]/.test(text))) return false;
    if (kind === 'write' && !doubt && IN_GIT.test(path.key)) return true;
    return leadsToOne(path.key) || (path.located && path.pattern !== undefined && globMayBeSensitive(path.key));
  };
  const files = filePartsOf(steps, resolved);
  if (files.some(opens)) return true;

  // A name that only the shell or a script on the input will know is likely to be written somewhere in the command.
  const runsInput = steps.some(
    (step) => step.type === 'run' && inlineCodeAt(programOf(step.words), step.words.slice(1)) !== undefined,
  );
  const quoted = runsInput
    ? [...(question.subject ?? '').matchAll(/["']([^"'\s]+)(?=["'])/g)].map(([, text = '']) => text)
    : [];
  const loose = paths().incomplete ? looseWordsOf(question).filter((word) => !IN_GIT.test(word)) : [];
  return [...quoted, ...loose].some(
    (word) => /[./]/.test(word) && (isSensitive(word) || (/^\.\w/.test(word) && globMayBeSensitive(word))),
  );
}
