import type { RunView } from '#domain/projections/views/views';
import { Loaded } from '../page/page.js';
import { useFetched } from '../server/use-fetched.js';
import { pluralize } from '../ui/format.js';
import { Note } from '../ui/note.js';

const HEADLINES = {
  bad: 'This run failed verification.',
  plain: 'Verified so far.',
  warn: 'Verified only in part.',
  good: 'Verified.',
};

export function Verification({ run: { runId, status } }: { run: RunView }) {
  const report = useFetched('/api/runs/{run}/verify', { run: runId }, status);
  return (
    <Loaded from={report}>
      {({ ok, events, recordings, keyTrusted, problems, notes }) => {
        const tone = !ok ? 'bad' : notes.length === 0 ? 'good' : status === 'ended' ? 'warn' : 'plain';
        return (
          <Note tone={tone} icon={tone === 'bad' || tone === 'warn' ? 'warning' : 'shield'}>
            <strong>{HEADLINES[tone]}</strong> Checked and intact: {pluralize(events, 'event')} and{' '}
            {pluralize(recordings, 'recording')}
            {ok && keyTrusted && ", sealed by this server's key"}.
            {problems.map(({ seq, code, message }) => (
              <p key={`${seq} ${code}`}>{message}</p>
            ))}
            {notes.length > 0 && (
              <details open={tone === 'warn'}>
                <summary>What was not checked</summary>
                {notes.map((note) => (
                  <p key={note}>{note}</p>
                ))}
              </details>
            )}
          </Note>
        );
      }}
    </Loaded>
  );
}
