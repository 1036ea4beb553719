import type { IndexGaps as Gaps } from '#contracts/messages/search';
import { pluralize } from '../ui/format.js';
import { Note } from '../ui/note.js';
import { hrefs } from '../ui/routes.js';

const RUNS_NAMED = 5;

/** Says what an answer over all runs leaves out. */
export function IndexGaps({ unread = 0, unreadable = [] }: Partial<Gaps>) {
  return (
    <>
      {unread > 0 && (
        <Note tone="warn">The index has yet to read {pluralize(unread, 'run')}. This page updates as it does.</Note>
      )}
      {unreadable.slice(0, RUNS_NAMED).map(({ runId, message }) => (
        <Note key={runId} tone="warn">
          Only the start of run <a href={hrefs.run(runId)}>{runId}</a> counts here. {message}
        </Note>
      ))}
      {unreadable.length > RUNS_NAMED && (
        <Note tone="warn">
          The same goes for <a href={hrefs.list('runs', { outcome: 'unreadable' })}>more runs</a>.
        </Note>
      )}
    </>
  );
}
