import { changesOf, type TreeChanges } from '#archive/changes';
import type { ChangedFile } from '#domain/changes/patch';
import { countsInWords, omissionInWords, pathInWords, totalsInWords } from '#domain/projections/views/describe-changes';
import { displayLine, displayText } from '#domain/redaction/display';
import { Failure } from '#platform/failure';
import { openArchive } from '../../client/archive/open-archive.js';
import type { Settings } from '../../client/settings.js';
import { type Colour, paint, printJson, printLine, printNotice } from '../../output/print.js';

const NOTE_CHARS = 2000;
const PATH_COLUMN_MAX = 60;
const COLOURS: Readonly<Record<string, Colour>> = { '+': 'green', '-': 'red', '@': 'dim', d: 'bold' };

export async function showDiff(settings: Settings, runOrFile: string, { stat = false }): Promise<void> {
  const { runId, trees, notes } = await changesOf(await openArchive(settings, runOrFile));
  if (trees.length === 0) {
    const why = notes[0] ?? 'Belay takes them only in a git repository, and while `recording.changes` is on.';
    throw new Failure('no_snapshot', displayLine(`Run ${runId} has no snapshot. ${why}`, NOTE_CHARS));
  }
  for (const tree of trees) {
    if (settings.json) printFiles(runId, tree, stat);
    else {
      // `git apply` passes over such lines.
      if (trees.length > 1) printLine(`# In ${displayLine(tree.root, NOTE_CHARS)}, up to event ${tree.seq}`);
      (stat ? printStat : printPatch)(tree.files);
    }
  }
  for (const note of notes) printNotice(displayLine(note, NOTE_CHARS));
  const problem = trees.find((tree) => tree.problem)?.problem;
  if (problem)
    throw new Failure(problem, `What run ${runId} changed cannot be shown whole. Use an export or a backup of it.`);
  if (!settings.json && trees.every(({ files }) => files.length === 0)) printNotice('No file changed.');
}

function printFiles(runId: string, { root, agents, sharedWith, files }: TreeChanges, stat: boolean): void {
  for (const file of files) printJson({ runId, root, agents, sharedWith, ...file, ...(stat && { patch: undefined }) });
}

function printStat(files: readonly ChangedFile[]): void {
  const width = Math.min(PATH_COLUMN_MAX, Math.max(...files.map((file) => pathInWords(file).length)));
  for (const file of files)
    printLine([pathInWords(file).padEnd(width), countsInWords(file), omissionInWords(file)].filter(Boolean).join('  '));
  if (files.length > 0) printLine(totalsInWords(files));
}

function printPatch(files: readonly ChangedFile[]): void {
  for (const file of files) if (omissionInWords(file)) printLine(`# ${pathInWords(file)}: ${omissionInWords(file)}`);
  for (const { patch, encoding } of files) {
    if (!process.stdout.isTTY) process.stdout.write(patch, encoding);
    // A file may hold escape sequences, which must not reach a terminal.
    else
      for (const line of patch.split(/\r?\n/).slice(0, -1))
        printLine(paint(COLOURS[line.charAt(0)], displayText(line, Infinity)));
  }
}
