import type { Case } from '#archive/investigation';
import { Badge, type Tone } from '../ui/note.js';

export const VERDICTS: Record<Case['verdict'], { readonly words: string; readonly tone: Tone }> = {
  written: { words: 'Written', tone: 'good' },
  not_written: { words: 'Not written', tone: 'plain' },
  partial: { words: 'Partly written', tone: 'warn' },
  unknown: { words: 'Unknown', tone: 'warn' },
};

export function Verdict({ verdict }: { verdict: Case['verdict'] }) {
  return <Badge tone={VERDICTS[verdict].tone}>{VERDICTS[verdict].words}</Badge>;
}
