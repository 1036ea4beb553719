import { describeCoverage } from '#domain/projections/views/describe-coverage';
import type { AgentView } from '#domain/projections/views/views';
import { Badge, Note } from '../ui/note.js';

export function AgentCoverage({ agent }: { agent: AgentView }) {
  const coverage = describeCoverage(agent);
  if (!coverage) return null;
  return (
    <span className="row" title={coverage.sentence}>
      <Badge tone={coverage.isGap ? 'bad' : 'plain'}>coverage: {coverage.label}</Badge>
      {agent.sandboxed && <Badge tone="plain">sandboxed</Badge>}
    </span>
  );
}

/** Warns of a known agent whose tool calls are not judged, with the notes that give the cause and the fix. */
export function CoverageGap({ agent }: { agent: AgentView }) {
  const coverage = describeCoverage(agent);
  if (!coverage?.isGap) return null;
  return (
    <Note tone="warn">
      <p>
        <strong>
          <bdi>{agent.name}</bdi> is not fully supervised.
        </strong>{' '}
        {coverage.sentence}
      </p>
      {agent.notes.map((note) => (
        <p key={note}>{note}</p>
      ))}
    </Note>
  );
}
