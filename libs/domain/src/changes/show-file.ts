import { isSecretFile } from '../policy/sensitive-paths.js';
import { readingsOf } from '../redaction/readings.js';
import type { Redactor } from '../redaction/redactor.js';
import { MARK, masked } from '../redaction/spans.js';
import type { ChangedFile } from './patch.js';

/** The rest of a private key, in a hunk that starts after the line by which the redactor would know it. */
const KEY_LINES =
  /^(?:[ \t"']*(?![a-f\d]{64})[A-Za-z\d+/]{64,76}(?:\\n)?["',+ \r]{0,8}\n)*(?:[ \t"']*[A-Za-z\d+/=]+(?:\\n)?["',+ \r]{0,8}\n(?=[ \t"']*-----END [A-Z\d ]*PRIVATE))?/;

const HASHES = /(?<=\n)index [\da-f]+\.\.[\da-f]+/g;

/** A changed file as it may be stored and shown. */
export function showFile(file: ChangedFile, redactor: Redactor): ChangedFile {
  const names = { path: redactor.redact(file.path), from: file.from && redactor.redact(file.from) };
  const isSecret = [file.path, file.from ?? ''].some(isSecretFile) && file.patch.includes('\n@@ ');
  if (isSecret) return { ...file, ...names, patch: '', encoding: undefined, leftOut: 'secret' };
  // Git ends a hunk's first line with some earlier line of the file, cut so short that a secret might go unrecognised.
  const parts = file.patch
    .split(/(?<=\n)(?=@@ |diff --git )/)
    .map((part) => part.replace(/^(@@ [^@]* @@)[^\n]*/, '$1'));
  const patch = parts
    .map((part) => (part.startsWith('@@ ') ? redactHunk(part, redactor) : redactHeader(part, file, names, redactor)))
    .join('');
  const redacted = patch !== parts.join('') || undefined;
  // With the rest of the file in view, its hash would let a reader test guesses at what is hidden.
  return { ...file, ...names, patch: redacted ? patch.replaceAll(HASHES, 'index 0000000..0000000') : patch, redacted };
}

/** A header is mostly paths, which in the company of git's words could pass for a labelled secret. */
function redactHeader(header: string, file: ChangedFile, shown: Partial<ChangedFile>, redactor: Redactor): string {
  return shown.path === file.path && shown.from === file.from ? header : redactor.redact(header);
}

/** The old text and the new are each redacted as they stand in the file, since a secret may span lines. */
function redactHunk(hunk: string, redactor: Redactor): string {
  const lines = hunk.split('\n').map((line): { mark: string; text: string; shown?: string | undefined } => ({
    mark: line.charAt(0),
    text: line.slice(1),
  }));
  for (const mark of ['-', '+']) {
    const side = lines.filter((line) => line.mark === mark || line.mark === ' ');
    const texts = redactLines(side.map(({ text }) => `${text}\n`).join(''), redactor);
    for (const [at, line] of side.entries()) line.shown = texts[at] === line.text ? line.shown : texts[at];
  }
  return lines.map(({ mark, text, shown = text }) => mark + shown).join('\n');
}

/** It keeps the number of lines, so that the patch stays well formed. */
function redactLines(text: string, redactor: Redactor): string[] {
  const { certain, guessed } = redactor.find(readingsOf(text));
  const keyEnd = KEY_LINES.exec(text)?.[0].length;
  const spans = [...certain, ...guessed, ...(keyEnd ? [{ start: 0, end: keyEnd }] : [])];
  return masked(text, spans, (hidden) => hidden.replaceAll(/[^\r\n]+/g, MARK)).split('\n');
}
