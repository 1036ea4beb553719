import type { Report } from '#archive/verify-run';
import { paths } from '../ui/routes.js';
import { useFetched } from '../server/use-fetched.js';
import { Note } from '../ui/note.js';
import { Loaded } from '../page/page.js';
import { counted } from '../ui/format.js';

export function Verification({ runId, version }: { runId: string; version: string }) {
  const report = useFetched<Report>(`${paths.run(runId)}/verify`, version);
  return (
    <Loaded from={report}>
      {({ ok, events, recordings, keyTrusted, problems, notes }) => (
        <Note tone={!ok ? 'bad' : keyTrusted ? 'good' : 'plain'} icon={ok ? 'shield' : 'warning'}>
          <strong>
            {!ok ? 'This run does not verify.' : keyTrusted ? 'Verified.' : 'Verified as far as it can be.'}
          </strong>{' '}
          Found sound: {counted(events, 'event')} and {counted(recordings, 'recording')}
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
