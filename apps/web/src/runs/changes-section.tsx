import { useState } from 'react';
import type { TreeChanges } from '#archive/changes';
import type { ChangedFile } from '#domain/changes/patch';
import {
  countsInWords,
  linesToShow,
  omissionInWords,
  pathInWords,
  totalsInWords,
} from '#domain/projections/views/describe-changes';
import type { RunView } from '#domain/projections/views/views';
import { displayLine } from '#domain/redaction/display';
import { Loaded } from '../page/page.js';
import { useFetched } from '../server/use-fetched.js';
import { Note } from '../ui/note.js';
import { Section } from '../ui/section.js';

const TEXT_CHARS = 2000;
/** So few files are shown open. Any other is drawn only once it is opened. */
const OPEN_FILES_MAX = 3;

/** Shows nothing for a run that worked in no git repository. */
export function ChangesSection({ run: { runId, status } }: { run: RunView }) {
  const changes = useFetched('/api/runs/{run}/diff', { run: runId }, status);
  const { value, failure, reload } = changes;
  if (!failure && !value?.trees.length && !value?.notes.length) return null;
  return (
    <Section title="What changed" aside={status !== 'ended' && <button onClick={reload}>Load new changes</button>}>
      <Loaded from={changes}>
        {({ trees, notes }) => (
          <>
            {notes.map((note) => (
              <Note key={note} tone="warn">
                {displayLine(note, TEXT_CHARS)}
              </Note>
            ))}
            {trees.map((tree, at) => !tree.problem && <Tree key={at} tree={tree} />)}
          </>
        )}
      </Loaded>
    </Section>
  );
}

function Tree({ tree: { root, files } }: { tree: TreeChanges }) {
  return (
    <div className="panel padded changes changed-files">
      <p className="muted small">
        {displayLine(root, TEXT_CHARS)}: {totalsInWords(files)}
      </p>
      {files.map((file) => (
        <File key={file.path} file={file} startsOpen={files.length <= OPEN_FILES_MAX} />
      ))}
    </div>
  );
}

function File({ file, startsOpen }: { file: ChangedFile; startsOpen: boolean }) {
  const [isOpen, setOpen] = useState(startsOpen);
  const title = (
    <>
      <code>{pathInWords(file)}</code>{' '}
      <span className="muted small">
        {countsInWords(file)} {omissionInWords(file)}
      </span>
    </>
  );
  if (file.patch === '') return <p>{title}</p>;
  return (
    <details open={isOpen} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>{title}</summary>
      {isOpen && (
        <pre tabIndex={0} role="group" aria-label={`Changes to ${pathInWords(file)}`}>
          {linesToShow(file).map(({ mark, text }, at) => (
            <span key={at} data-mark={mark}>
              {text}
            </span>
          ))}
        </pre>
      )}
    </details>
  );
}
