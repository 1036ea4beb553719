import { Loaded } from '../page/page.js';
import { useFetched } from '../server/use-fetched.js';
import { pluralize } from '../ui/format.js';
import { Note } from '../ui/note.js';

export function Verification({ runId, version }: { runId: string; version: string }) {
  const report = useFetched('/api/runs/{run}/verify', { run: runId }, version);
  return (
    <Loaded from={report}>
      {({ ok, events, recordings, keyTrusted, problems, notes }) => (
        <Note tone={!ok ? 'bad' : keyTrusted ? 'good' : 'plain'} icon={ok ? 'shield' : 'warning'}>
          <strong>
            {!ok ? 'This run failed verification.' : keyTrusted ? 'Verified.' : 'Verified as far as it can be.'}
          </strong>{' '}
          Checked and intact: {pluralize(events, 'event')} and {pluralize(recordings, 'recording')}
          {ok && keyTrusted && ", sealed by this server's key"}.
          {problems.map(({ seq, code, message }) => (
            <p key={`${seq} ${code}`}>{message}</p>
          ))}
          {notes.length > 0 && (
            <details>
              <summary>What was not checked</summary>
              {notes.map((note) => (
                <p key={note}>{note}</p>
              ))}
            </details>
          )}
        </Note>
      )}
    </Loaded>
  );
}
