import { describeStatus } from '#domain/projections/views/describe-status';
import type { AgentView } from '#domain/projections/views/views';
import { Badge, type Tone } from '../ui/note.js';

const TONES: Partial<Record<AgentView['status'], Tone>> = {
  running: 'good',
  waiting: 'warn',
  failed: 'bad',
  lost: 'bad',
};

export function AgentStatus({ agent }: { agent: AgentView }) {
  if (agent.frozen) return <Badge tone="bad">frozen</Badge>;
  return <Badge tone={TONES[agent.status]}>{describeStatus(agent)}</Badge>;
}
