import { useState } from 'react';
import { Loaded, Page } from '../page/page.js';
import { useKnownOverview, useMayAct, useMe } from '../server/live.js';
import { useFetched } from '../server/use-fetched.js';
import { type AgentAddress, hrefs, isSameAgent } from '../ui/routes.js';
import { Section } from '../ui/section.js';
import { CommandTrial } from './command-trial.js';
import { PolicyEditor } from './policy-editor.js';
import { RememberedRules } from './remembered-rules.js';
import { RulesInForce } from './rules-in-force.js';

export function PolicyPage() {
  const agents = useKnownOverview()?.agents ?? [];
  const [chosen, setChosen] = useState<AgentAddress>();
  const [saves, setSaves] = useState(0);
  const [mayAct, isOwner] = [useMayAct(), useMe()?.isOwner];
  const whose = chosen ? hrefs.agent(chosen) : '';
  const choice = (
    <select
      aria-label="Whose policy"
      value={whose}
      onChange={({ target }) => setChosen(agents.find((agent) => hrefs.agent(agent) === target.value))}
    >
      <option value="">The server's config</option>
      {chosen && !agents.some((agent) => isSameAgent(agent, chosen)) && (
        <option value={whose}>
          {chosen.agentId}, run {chosen.runId}
        </option>
      )}
      {agents.map((agent) => (
        <option key={hrefs.agent(agent)} value={hrefs.agent(agent)}>
          {agent.name}, run {agent.runId}
        </option>
      ))}
    </select>
  );
  return (
    <Page title="Policy" lead="A run keeps the policy that it started with, until it is reloaded." actions={choice}>
      {mayAct && <CommandTrial key={`${whose} ${saves}`} agent={chosen} />}
      <Section title="Rules in force">
        {chosen ? <AgentsRules agent={chosen} version={saves} /> : <ServersRules version={saves} />}
      </Section>
      <RememberedRules />
      {isOwner && <PolicyEditor onSaved={() => setSaves(saves + 1)} />}
    </Page>
  );
}

function ServersRules({ version }: { version: number }) {
  return <Loaded from={useFetched('/api/policy', {}, version)}>{(found) => <RulesInForce {...found} />}</Loaded>;
}

function AgentsRules({ agent: { runId, agentId }, version }: { agent: AgentAddress; version: number }) {
  const fetched = useFetched('/api/runs/{run}/agents/{agent}/policy', { run: runId, agent: agentId }, version);
  return <Loaded from={fetched}>{(found) => <RulesInForce {...found} />}</Loaded>;
}
