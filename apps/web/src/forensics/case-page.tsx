import type { Case } from '#archive/investigation';
import type { Resolution } from '#domain/run/model/events';
import { runOf } from '#domain/ids';
import { paths } from '../ui/routes.js';
import { useMayAct, useOverview } from '../server/live.js';
import { useCommand } from '../server/use-command.js';
import { useFetched } from '../server/use-fetched.js';
import { ConfirmButton } from '../ui/dialog.js';
import { Note } from '../ui/note.js';
import { Loaded, Page } from '../page/page.js';
import { inWords, Sentence } from '../ui/format.js';
import { Evidence } from './evidence.js';
import { VERDICTS } from './verdict.js';

const RESTS_ON: Record<Case['restsOn'], string> = {
  runner: "This rests on the runner's word, in the journal.",
  ledger: "This rests on the runner's ledger.",
  operator: "This rests on an operator's finding.",
  nothing: 'Nothing proves it either way.',
};

export function CasePage({ deliveryId }: { deliveryId: string }) {
  const overview = useOverview();
  const runId = runOf(deliveryId);
  const doubted = overview?.agents.find(({ uncertainDeliveries }) => uncertainDeliveries.includes(deliveryId));
  const fetched = useFetched<Case>(paths.delivery(deliveryId), doubted?.seq);
  const mayAct = useMayAct();
  const lead = runId && fetched.value && (
    <>
      To {fetched.value.agentId}, in run <a href={`#${paths.run(runId)}`}>{runId}</a>
    </>
  );
  return (
    <Page title={`Delivery ${deliveryId}`} lead={lead}>
      {doubted && !fetched.value && (
        <Note tone="warn">
          <strong>This write to {doubted.name} is uncertain. Do not send it again.</strong> Its evidence is with the
          agent's runner, and shows here when that answers.
        </Note>
      )}
      <Loaded from={fetched}>
        {(found) => {
          const { verdict, restsOn, because, next, evidence } = found;
          const unsettled = (verdict === 'unknown' || verdict === 'partial') && !evidence.resolution;
          const resolvable = mayAct && unsettled && evidence.finding !== null;
          return (
            <>
              <Note tone={VERDICTS[verdict].tone}>
                <h2>{VERDICTS[verdict].words}</h2>
                <p>
                  {because} {RESTS_ON[restsOn]}
                </p>
              </Note>
              <section className="panel padded stack tight">
                <h2>What to do</h2>
                {resolvable ? (
                  <Resolve found={found} frozen={doubted?.frozen === true} onResolved={fetched.reload} />
                ) : (
                  <p>
                    <Sentence text={next} />
                  </p>
                )}
              </section>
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
  const resolve = (as: Resolution) =>
    void send(`Resolve ${found.deliveryId}`, `${paths.delivery(found.deliveryId)}/resolve`, { as }).then(onResolved);
  return (
    <>
      <p>
        Compare the screens, and check the effect that the write would have had. Then record what you found
        {frozen && ', which unfreezes the session'}. Nothing is sent again.
      </p>
      <div className="row">
        {(['written', 'not_written'] as const).map((as) => (
          <ConfirmButton
            key={as}
            question={`Record it as ${inWords(as)}?`}
            consequence="The journal keeps this finding under your name, and it cannot be changed."
            verb="Record"
            disabled={locked}
            onConfirm={() => resolve(as)}
          >
            It was {inWords(as)}
          </ConfirmButton>
        ))}
        {frozen && <a href={`#${paths.agent(found)}`}>Look at the terminal</a>}
      </div>
    </>
  );
}
