import type { RunListing } from '#domain/projections/views/run-listing';
import { endReasonInWords, isFailedEnd } from '#domain/reasons';
import { Badge } from '../ui/note.js';

const PLAN_TONES = { completed: 'good', partial: 'warn', cancelled: 'plain', failed: 'bad' } as const;

export function RunStatus({ run: { status, endReason, plan, outcome, outcomeInWords } }: { run: RunListing }) {
  if (outcome === 'unreadable') return <Badge tone="bad">{outcomeInWords}</Badge>;
  if (plan?.paused) return <Badge tone="warn">paused</Badge>;
  if (plan && plan.status !== 'not_finished') return <Badge tone={PLAN_TONES[plan.status]}>{plan.status}</Badge>;
  if (status !== 'ended') return <Badge tone={status === 'live' ? 'good' : 'warn'}>{status}</Badge>;
  if (outcome) return <Badge tone={outcome === 'failed' ? 'bad' : 'plain'}>{outcomeInWords}</Badge>;
  return (
    <Badge tone={isFailedEnd(endReason) ? 'bad' : 'plain'}>{endReason ? endReasonInWords(endReason) : status}</Badge>
  );
}
