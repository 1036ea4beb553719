import { useEffect } from 'react';
import { isAgentAlive } from '#domain/projections/views/describe-status';
import type { RunView } from '#domain/projections/views/views';
import { ActionsSection } from '../actions/actions-section.js';
import { CoverageGap } from '../agents/agent-coverage.js';
import { AgentList } from '../agents/agent-list.js';
import { Verdict } from '../forensics/verdict.js';
import { Loaded, Page } from '../page/page.js';
import { PlanSection } from '../plans/plan-section.js';
import { INLINE_BYTES } from '../replay/fetched-segments.js';
import { Replay } from '../replay/replay.js';
import { useLinkedMoment } from '../replay/use-address.js';
import { fetchRoute } from '../server/api.js';
import { download } from '../server/download.js';
import { useMayAct, useMe, useOverview } from '../server/live.js';
import { useCommand } from '../server/use-command.js';
import { useFetched } from '../server/use-fetched.js';
import { ConfirmButton } from '../ui/dialog.js';
import { DateTime } from '../ui/format.js';
import { Icon } from '../ui/icon.js';
import { LinkedRow } from '../ui/linked-row.js';
import { Note } from '../ui/note.js';
import { OnceButton } from '../ui/once-button.js';
import { hrefs } from '../ui/routes.js';
import { Section } from '../ui/section.js';
import { ChangesSection } from './changes-section.js';
import { RunSpend } from '../usage/run-spend.js';
import { RunStatus } from './run-status.js';
import { Verification } from './verification.js';

export function RunPage({ runId }: { runId: string }) {
  const overview = useOverview();
  const live = overview?.runs.find((run) => run.runId === runId);
  const fetched = useFetched('/api/runs/{run}', { run: runId }, live?.status);
  const run = live ?? fetched.value;
  const seesTerminals = useMe()?.seesTerminals;
  // For a plan, only running tasks are listed, because its graph shows the rest.
  const agents =
    overview?.agents.filter((agent) => agent.runId === runId && (!live?.plan || isAgentAlive(agent))) ?? [];
  const submitter = run?.plan?.submitter;
  const lead = run && (
    <>
      Started <DateTime at={run.startedAt} /> by{' '}
      {submitter && (
        <>
          the agent <bdi>{submitter.agentId}</bdi> of run <a href={hrefs.run(submitter.runId)}>{submitter.runId}</a>,
          for{' '}
        </>
      )}
      {run.startedBy}
    </>
  );
  const actions = run && (
    <>
      {seesTerminals && (
        <OnceButton onPress={() => exportRun(runId)}>
          <Icon name="download" /> Export
        </OnceButton>
      )}
      {live && <EndRun runId={runId} />}
    </>
  );
  return (
    <Page title={`Run ${runId}`} badge={run && <RunStatus run={run} />} lead={lead} actions={actions}>
      {run?.plan && <PlanSection run={run} />}
      {live && agents.length > 0 && <AgentList agents={agents} />}
      {!live && fetched.value?.plan === null && (
        <AgentList agents={fetched.value.agents} ended={run?.status === 'ended'} />
      )}
      {!live && run?.plan && fetched.value?.agents.map((agent) => <CoverageGap key={agent.agentId} agent={agent} />)}
      {!run && <Loaded from={fetched}>{() => null}</Loaded>}
      {run && <RunSpend run={run} />}
      {run && <Verification run={run} />}
      {run && seesTerminals && <History run={run} />}
      {run && !seesTerminals && <Note icon="lock">This server shows replays to operators only.</Note>}
    </Page>
  );
}

function History({ run }: { run: RunView }) {
  const { runId, status } = run;
  const linked = useLinkedMoment();
  const seq = linked?.seq;
  const story = useFetched('/api/runs/{run}/replay', { run: runId, query: { inlineBytes: INLINE_BYTES } }, status);
  const uncertain = useOverview()
    ?.agents.flatMap((agent) => (agent.runId === runId ? agent.uncertainDeliveries : []))
    .join();
  const cases = useFetched('/api/runs/{run}/forensics', { run: runId }, `${status} ${uncertain ?? ''}`);
  const { reload } = story;
  // A live run has gone on since its replay was fetched, and a task's output is the last that it printed.
  const lacksMoment = linked && status !== 'ended' && (seq ?? Infinity) > (story.value?.steps.at(-1)?.seq ?? Infinity);
  useEffect(() => {
    if (lacksMoment) reload();
  }, [lacksMoment, linked, reload]);
  return (
    <>
      {Boolean(cases.value?.length ?? cases.failure) && (
        <Section title="Uncertain writes">
          <Loaded from={cases}>
            {(found) => (
              <ul className="panel list">
                {found.map(({ deliveryId: id, agentId, verdict }) => (
                  <LinkedRow key={id} id={id} href={hrefs.delivery(id)} badge={<Verdict verdict={verdict} />}>
                    To {agentId}
                  </LinkedRow>
                ))}
              </ul>
            )}
          </Loaded>
        </Section>
      )}
      <ActionsSection run={run} />
      <Section title="Replay" aside={status !== 'ended' && <button onClick={story.reload}>Load new events</button>}>
        {status === 'ended' && (seq ?? 0) > run.seq && (
          <Note tone="warn">
            This run has no event {seq}. Its last is event {run.seq}.
          </Note>
        )}
        <Loaded from={story}>{(loaded) => <Replay story={loaded} linked={linked} />}</Loaded>
      </Section>
      <ChangesSection run={run} />
    </>
  );
}

function EndRun({ runId }: { runId: string }) {
  const { locked, send } = useCommand();
  if (!useMayAct()) return null;
  return (
    <ConfirmButton
      question={`End run ${runId}?`}
      consequence="All its agents are stopped, and its journal is sealed, so nothing can be added to it."
      verb="End run"
      disabled={locked}
      onConfirm={() => void send(`End run ${runId}`, '/api/runs/{run}/end', { run: runId })}
    >
      <Icon name="stop" /> End run
    </ConfirmButton>
  );
}

function exportRun(run: string): Promise<void> {
  const content = async () => (await fetchRoute('GET /api/runs/{run}/export', { run })).blob();
  return download(`Export run ${run}`, `${run}.belay`, content);
}
