import type { Case } from '#archive/investigation';
import type { Story } from '#archive/story';
import type { RunSnapshot, RunView } from '#domain/projections/views/views';
import { AgentList } from '../agents/agent-list.js';
import { isUp } from '../agents/agent-status.js';
import { Verdict } from '../forensics/verdict.js';
import { PlanSection } from '../plans/plan-section.js';
import { paths } from '../ui/routes.js';
import { asFailure, request } from '../server/api.js';
import { useMayAct, useMe, useOverview } from '../server/live.js';
import { useCommand } from '../server/use-command.js';
import { useFetched } from '../server/use-fetched.js';
import { toast } from '../ui/toasts.js';
import { ConfirmButton } from '../ui/dialog.js';
import { Icon } from '../ui/icon.js';
import { Note } from '../ui/note.js';
import { Loaded, Page } from '../page/page.js';
import { Moment } from '../ui/format.js';
import { Replay } from '../replay/replay.js';
import { RunStatus } from './run-status.js';
import { Verification } from './verification.js';

const KEEP_DOWNLOAD_MS = 60_000;

export function RunPage({ runId }: { runId: string }) {
  const overview = useOverview();
  const live = overview?.runs.find((run) => run.runId === runId);
  const fetched = useFetched<RunSnapshot>(paths.run(runId), live?.status);
  const run = live ?? fetched.value;
  const seesTerminals = useMe()?.seesTerminals;
  // A plan's graph shows the tasks that are not running.
  const agents = overview?.agents.filter((agent) => agent.runId === runId && (!live?.plan || isUp(agent))) ?? [];
  const lead = run && (
    <>
      Started <Moment at={run.startedAt} /> by {run.startedBy}
    </>
  );
  const actions = run && (
    <>
      {seesTerminals && (
        <button onClick={() => void download(runId)}>
          <Icon name="download" /> Export
        </button>
      )}
      {live && <EndRun runId={runId} />}
    </>
  );
  return (
    <Page title={`Run ${runId}`} badge={run && <RunStatus run={run} />} lead={lead} actions={actions}>
      {run?.plan && <PlanSection run={run} />}
      {live && agents.length > 0 && <AgentList agents={agents} />}
      {!run && <Loaded from={fetched}>{() => null}</Loaded>}
      {run && <Verification runId={runId} version={run.status} />}
      {run && seesTerminals && <History run={run} />}
      {run && !seesTerminals && <Note icon="lock">This server shows replays to operators only.</Note>}
    </Page>
  );
}

function History({ run: { runId, status } }: { run: RunView }) {
  const story = useFetched<Story>(`${paths.run(runId)}/replay`, status);
  const cases = useFetched<Case[]>(`${paths.run(runId)}/forensics`, status);
  return (
    <>
      <section className="stack tight">
        <div className="row spread">
          <h2>Replay</h2>
          {status !== 'ended' && <button onClick={story.reload}>Load what is new</button>}
        </div>
        <Loaded from={story}>{(loaded) => <Replay story={loaded} />}</Loaded>
      </section>
      {cases.value?.length !== 0 && (
        <section className="stack tight">
          <h2>Uncertain writes</h2>
          <Loaded from={cases}>
            {(found) => (
              <ul className="panel list">
                {found.map(({ deliveryId, agentId, verdict }) => (
                  <li key={deliveryId} className="linked-row">
                    <p className="grow">
                      <a className="mono" href={`#${paths.delivery(deliveryId)}`}>
                        {deliveryId}
                      </a>{' '}
                      <strong>{agentId}</strong>
                    </p>
                    <Verdict verdict={verdict} />
                  </li>
                ))}
              </ul>
            )}
          </Loaded>
        </section>
      )}
    </>
  );
}

function EndRun({ runId }: { runId: string }) {
  const { locked, send } = useCommand();
  if (!useMayAct()) return null;
  return (
    <ConfirmButton
      question={`End run ${runId}?`}
      consequence="All its agents are stopped, and its journal is sealed."
      verb="End run"
      disabled={locked}
      onConfirm={() => void send(`End run ${runId}`, `${paths.run(runId)}/end`)}
    >
      <Icon name="stop" /> End run
    </ConfirmButton>
  );
}

/** A plain link could not carry the token. */
async function download(runId: string): Promise<void> {
  try {
    const href = URL.createObjectURL(await (await request('GET', `${paths.run(runId)}/export`)).blob());
    Object.assign(document.createElement('a'), { href, download: `${runId}.belay` }).click();
    setTimeout(() => URL.revokeObjectURL(href), KEEP_DOWNLOAD_MS);
  } catch (error) {
    toast({ tone: 'bad', title: `Export run ${runId}`, text: asFailure(error).message });
  }
}
