import type { TaskLaunch } from '../../launch.js';
import { VERDICT_REQUEST } from './verdict.js';

/** What Belay tells an agent after its prompt and its briefing. */
export function instructionsFor({ review }: TaskLaunch): string {
  return [review && VERDICT_REQUEST].filter(Boolean).join('\n\n');
}
