import type { AgentView } from '#domain/projections/views/views';

/** What is wrong with an agent, and what to do about it. */
export function warningsAbout({ runId, agentId, frozenBy, uncertainDeliveries, notes }: AgentView): string[] {
  return [
    ...(frozenBy === 'audit_unavailable'
      ? [`The journal of run ${runId} cannot be written. Fix the cause, then: belay thaw ${runId}`]
      : []),
    ...uncertainDeliveries.map(
      (id) => `It is not known whether delivery ${id} reached ${agentId}. See: belay forensics ${id}`,
    ),
    ...notes.map((note) => `${agentId}: ${note}`),
  ];
}
