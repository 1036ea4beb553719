import type { RunView } from '#domain/views/views';
import { Badge } from '../ui/note.js';
import { inWords } from '../ui/words.js';

export function RunStatus({ run: { status, endReason } }: { run: RunView }) {
  if (status !== 'ended') return <Badge tone={status === 'live' ? 'good' : 'warn'}>{status}</Badge>;
  const troubled = endReason === 'runner_lost' || endReason === 'prompt_timeout';
  return <Badge tone={troubled ? 'bad' : 'plain'}>{inWords(endReason ?? status)}</Badge>;
}
