import type { RunView } from '#domain/projections/views/views';
import { Badge } from '../ui/note.js';
import { inWords } from '../ui/words.js';

const PLAN_TONES = { completed: 'good', partial: 'warn', cancelled: 'plain', failed: 'bad' } as const;

export function RunStatus({ run: { status, endReason, plan } }: { run: RunView }) {
  if (plan?.paused) return <Badge tone="warn">paused</Badge>;
  if (plan && plan.status !== 'not_finished') return <Badge tone={PLAN_TONES[plan.status]}>{plan.status}</Badge>;
  if (status !== 'ended') return <Badge tone={status === 'live' ? 'good' : 'warn'}>{status}</Badge>;
  const troubled = endReason === 'runner_lost' || endReason === 'prompt_timeout';
  return <Badge tone={troubled ? 'bad' : 'plain'}>{inWords(endReason ?? status)}</Badge>;
}
