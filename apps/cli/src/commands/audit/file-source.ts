import type { AuditEntry } from '#domain/projections/audit/entry';
import { EntryChecker } from '#domain/projections/audit/entry-checker';
import { Refusal } from '#domain/refusals';
import { Failure } from '#platform/failure';
import { isRotated, linesOf } from './relayer-files.js';
import type { Issue, Source, Verified } from './source.js';

/** Relayer's JSON Lines. With `runId` other runs' entries are left out, but unreadable lines are still reported. */
export class FileSource implements Source {
  readonly inOrder = true;

  private constructor(
    readonly path: string,
    private readonly files: readonly string[],
    private readonly runId: string | undefined,
  ) {}

  static async open(path: string, files: readonly string[], run: string | undefined): Promise<FileSource> {
    return new FileSource(path, files, run === undefined ? undefined : await findRun(files, run));
  }

  async *entries(report: (issue: Issue, harmless?: boolean) => void): AsyncGenerator<readonly AuditEntry[]> {
    let readable = false;
    let unreadable: string | undefined;
    for await (const lines of linesOf(this.files)) {
      const entries: AuditEntry[] = [];
      for (const line of lines) {
        if ('entry' in line) {
          readable = true;
          if (this.wants(line.entry)) entries.push(line.entry);
        } else {
          if (!line.torn) unreadable ??= line.problem;
          // Relayer syncs a line before it acts, so nothing followed from a torn one.
          report({ file: line.file, line: line.line, message: line.problem }, line.torn);
        }
      }
      yield entries;
    }
    if (unreadable && !readable) throw notAuditFile(this.path, unreadable);
  }

  async verify(report: (issue: Issue) => void): Promise<Verified> {
    const checker = new EntryChecker();
    const notes: string[] = [];
    let [total, valid, entries] = [0, 0, 0];
    let unreadable: string | undefined;
    for await (const lines of linesOf(this.files)) {
      for (const line of lines) {
        const place = { file: line.file, line: line.line };
        if ('problem' in line) {
          total++;
          if (!line.torn) unreadable ??= line.problem;
          report({ ...place, message: line.problem });
          continue;
        }
        const { entry } = line;
        const resumes = entries++ === 0 && isRotated(line.file) && (entry.sequence ?? 1) > 1;
        if (!this.wants(entry)) continue;
        if (resumes)
          notes.push(
            `${line.file} begins at entry ${entry.sequence} of a run. Those before are in no file that was read.`,
          );
        const messages = checker.issuesOf(entry, resumes);
        for (const message of messages) report({ ...place, run_id: entry.run_id, entry_id: entry.entry_id, message });
        total++;
        if (messages.length === 0) valid++;
      }
    }
    if (unreadable && entries === 0) throw notAuditFile(this.path, unreadable);
    return { total_lines: total, total_runs: checker.runCount, valid_lines: valid, notes };
  }

  private wants(entry: AuditEntry): boolean {
    return this.runId === undefined || entry.run_id === this.runId;
  }
}

async function findRun(files: readonly string[], name: string): Promise<string> {
  const matches = new Set<string>();
  for await (const lines of linesOf(files)) {
    for (const line of lines) {
      const runId = 'entry' in line ? line.entry.run_id : undefined;
      if (runId?.toLowerCase() === name) return runId;
      if (runId && (name === 'last' || runId.toLowerCase().startsWith(name))) matches.add(runId);
    }
  }
  const found = [...matches].at(-1);
  if (found === undefined)
    throw new Refusal('run_unknown', 'The file has no such run. Leave out --run to see its runs.');
  if (matches.size > 1 && name !== 'last') throw new Refusal('run_ambiguous');
  return found;
}

function notAuditFile(path: string, firstProblem: string): Failure {
  return new Failure(
    'not_an_audit_file',
    `No line of ${path} is an audit entry. The first line's problem: ${firstProblem} The file must be uncompressed UTF-8 with ` +
      "one JSON object on each line, as Relayer writes it. To read Belay's own journal, name no file.",
  );
}
