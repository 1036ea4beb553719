import { useState } from 'react';
import type { Backtest, PolicySaved, PolicySource } from '#contracts/api/policy';
import { Loaded } from '../page/page.js';
import { asFailure, type Failure, request, sessionToken } from '../server/api.js';
import { useKnownOverview } from '../server/live.js';
import { useFetched } from '../server/use-fetched.js';
import { ConfirmButton } from '../ui/dialog.js';
import { Folder, pluralize } from '../ui/format.js';
import { Note } from '../ui/note.js';
import { ScreenText } from '../ui/screen-text.js';
import { Section } from '../ui/section.js';
import { Store, useStore } from '../ui/store.js';
import { BacktestReport } from './backtest-report.js';
import { Notices } from './rules-in-force.js';

const NO_REPLY = 'No reply came. If you were saving, compare the rules in force before you try again.';

/** An edit, and the version of the file that it began from. It outlasts a visit to another page. */
const unsaved = new Store<Pick<PolicySource, 'text' | 'version'> | undefined>(undefined);
sessionToken.subscribe(() => sessionToken.get() === null && unsaved.set(undefined));
addEventListener('beforeunload', (event) => unsaved.get() && event.preventDefault());

export function PolicyEditor({ onSaved }: { onSaved: () => void }) {
  const fetched = useFetched('/api/policy/source', {});
  return (
    <Section
      title="Edit the server's policy"
      aside={
        fetched.value && (
          <p className="muted small">
            <Folder path={fetched.value.path} />
          </p>
        )
      }
    >
      <Loaded from={fetched}>{(source) => <Editor source={source} reread={fetched.reload} onSaved={onSaved} />}</Loaded>
    </Section>
  );
}

interface EditorProps {
  source: PolicySource;
  reread: () => void;
  onSaved: () => void;
}

function Editor({ source, reread, onSaved }: EditorProps) {
  const draft = useStore(unsaved);
  const [busy, setBusy] = useState(false);
  const [outcome, setOutcome] = useState<{ backtest?: Backtest; failure?: Failure; saved?: PolicySaved }>({});
  const [reload, setReload] = useState<readonly string[]>([]);
  const { backtest, failure, saved } = outcome;
  const { text, version } = draft ?? source;
  const isOvertaken = version !== source.version;

  const edit = (edited: typeof draft) => {
    unsaved.set(edited);
    setOutcome({});
  };
  const attempt = (action: () => Promise<void>) => () => {
    setBusy(true);
    void action()
      .catch((error: unknown) => setOutcome({ failure: asFailure(error) }))
      .finally(() => {
        setBusy(false);
        reread();
      });
  };
  const check = attempt(async () => {
    const found = await request('POST /api/policy/backtest', { body: { text } });
    setReload(found.live.filter(({ followsConfig }) => followsConfig).map(({ runId }) => runId));
    setOutcome({ backtest: found });
  });
  const save = attempt(async () => {
    setOutcome({ saved: await request('POST /api/policy/source', { body: { text, version, reload } }) });
    unsaved.set(undefined);
    onSaved();
  });

  const lines = text.split('\n');
  return (
    <>
      <div className="editor panel">
        <pre aria-hidden="true">{lines.map((_, at) => source.firstLine + at).join('\n')}</pre>
        <textarea
          aria-label="The policy, in YAML"
          rows={lines.length + 1}
          wrap="off"
          autoCapitalize="off"
          autoCorrect="off"
          spellCheck={false}
          readOnly={busy}
          value={text}
          onChange={({ target }) => edit({ text: target.value, version })}
        />
      </div>
      <div className="stack tight" role="status" aria-label="Outcome">
        {isOvertaken && (
          <>
            <Note
              tone="bad"
              action={<button onClick={() => edit({ text, version: source.version })}>I have merged it</button>}
            >
              <strong>The policy was changed on disk while you edited, so yours cannot be saved yet.</strong> Copy into
              yours what you want to keep of it.
            </Note>
            <ScreenText caption="Now on disk" text={source.text} />
          </>
        )}
        {failure && !isOvertaken && (
          <Note tone="bad">
            <span className="lines">{failure.code === 'no_reply' ? NO_REPLY : failure.message}</span>
          </Note>
        )}
        {backtest && <BacktestReport backtest={backtest} />}
        {saved && (
          <>
            <Note tone="good">Saved, and {pluralize(saved.reloaded.length, 'live run')} reloaded.</Note>
            <Notices notices={saved.notices} />
          </>
        )}
      </div>
      {backtest && backtest.live.length > 0 && (
        <RunsToReload live={backtest.live} chosen={reload} onChange={setReload} />
      )}
      <div className="row">
        <button disabled={busy} onClick={check}>
          Validate and backtest
        </button>
        <button className="primary" disabled={busy || !backtest || isOvertaken} onClick={save}>
          Save and reload
        </button>
        {draft && (
          <ConfirmButton
            question="Discard your edit?"
            consequence="The file is not changed."
            verb="Discard"
            disabled={busy}
            onConfirm={() => edit(undefined)}
          >
            Discard
          </ConfirmButton>
        )}
      </div>
    </>
  );
}

interface RunsToReloadProps {
  live: Backtest['live'];
  chosen: readonly string[];
  onChange: (chosen: readonly string[]) => void;
}

function RunsToReload({ live, chosen, onChange }: RunsToReloadProps) {
  const runs = useKnownOverview()?.runs;
  return (
    <div className="menu" role="group" aria-label="Live runs to reload">
      {live.map(({ runId, followsConfig }) => (
        <label key={runId}>
          <input
            type="checkbox"
            checked={chosen.includes(runId)}
            onChange={({ target }) =>
              onChange(target.checked ? [...chosen, runId] : chosen.filter((other) => other !== runId))
            }
          />
          <span>
            Reload run {runId}{' '}
            <strong>
              {runs
                ?.find((run) => run.runId === runId)
                ?.agentIds.slice(0, 3)
                .join(', ')}
            </strong>{' '}
            {!followsConfig && (
              <span className="muted small">has another policy than this file, which it would lose</span>
            )}
          </span>
        </label>
      ))}
    </div>
  );
}
