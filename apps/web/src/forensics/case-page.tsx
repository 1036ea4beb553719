import type { Case } from '#archive/investigation';
import { runOf } from '#domain/ids';
import { awaitsResolution } from '#domain/projections/forensics/conclusion';
import { codeInWords } from '#domain/reasons';
import type { Resolution } from '#domain/run/model/events';
import { Loaded, Page } from '../page/page.js';
import { useMayAct, useOverview } from '../server/live.js';
import { useCommand } from '../server/use-command.js';
import { useFetched, useRefresh } from '../server/use-fetched.js';
import { ConfirmButton } from '../ui/dialog.js';
import { Sentence } from '../ui/format.js';
import { Note } from '../ui/note.js';
import { hrefs } from '../ui/routes.js';
import { Section } from '../ui/section.js';
import { Evidence } from './evidence.js';
import { VERDICTS } from './verdict.js';

const RESTS_ON: Record<Case['restsOn'], string> = {
  runner: "The source is the runner's report in the journal.",
  ledger: "The source is the runner's ledger, its own log of writes.",
  operator: 'The source is what an operator recorded.',
  nothing: 'Nothing proves it either way.',
};

export function CasePage({ deliveryId }: { deliveryId: string }) {
  const overview = useOverview();
  const runId = runOf(deliveryId);
  const uncertainAgent = overview?.agents.find(({ uncertainDeliveries }) => uncertainDeliveries.includes(deliveryId));
  const fetched = useFetched('/api/deliveries/{id}', { id: deliveryId }, uncertainAgent?.seq);
  useRefresh(fetched, !uncertainAgent && fetched.value !== undefined && awaitsResolution(fetched.value.evidence));
  const mayAct = useMayAct();
  const lead = runId && fetched.value && (
    <>
      To {fetched.value.agentId}, in run <a href={hrefs.run(runId)}>{runId}</a> ·{' '}
      <a href={hrefs.event(runId, fetched.value.evidence.decision.seq)}>See it in the replay</a>
    </>
  );
  return (
    <Page title={`Delivery ${deliveryId}`} lead={lead}>
      {uncertainAgent && !fetched.value && (
        <Note tone="warn">
          <strong>This write to {uncertainAgent.name} is uncertain. Do not send it again.</strong> The evidence will
          show here once the agent's runner answers.
        </Note>
      )}
      <Loaded from={fetched}>
        {(found) => {
          const { verdict, restsOn, because, next, evidence } = found;
          return (
            <>
              <Note tone={VERDICTS[verdict].tone}>
                <h2>{VERDICTS[verdict].words}</h2>
                <p>
                  {because} {RESTS_ON[restsOn]}
                </p>
              </Note>
              <Section title="What to do" panel>
                {mayAct && awaitsResolution(evidence) ? (
                  <Resolve found={found} frozen={uncertainAgent?.frozen === true} onResolved={fetched.reload} />
                ) : (
                  <p>
                    <Sentence text={next} />
                  </p>
                )}
              </Section>
              <Evidence evidence={evidence} />
            </>
          );
        }}
      </Loaded>
    </Page>
  );
}

function Resolve({ found, frozen, onResolved }: { found: Case; frozen: boolean; onResolved: () => void }) {
  const { locked, send } = useCommand();
  const id = found.deliveryId;
  const resolve = (as: Resolution) =>
    void send(`Resolve ${id}`, '/api/deliveries/{id}/resolve', { id, body: { as } }).then(onResolved);
  return (
    <>
      <p>
        Compare the screens, and check the effect that the write would have had. Then record what you found
        {frozen && ', which unfreezes the agent'}. Nothing is sent again.
      </p>
      <div className="row">
        {(['written', 'not_written'] as const).map((as) => (
          <ConfirmButton
            key={as}
            question={`Record it as ${codeInWords(as)}?`}
            consequence="The journal keeps this finding under your name, and it cannot be changed."
            verb="Record"
            disabled={locked}
            onConfirm={() => resolve(as)}
          >
            It was {codeInWords(as)}
          </ConfirmButton>
        ))}
        {frozen && <a href={hrefs.agent(found)}>Look at the terminal</a>}
      </div>
    </>
  );
}
