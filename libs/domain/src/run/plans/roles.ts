import { canWrite } from '../../grants.js';
import type { TaskRole, ValidTask } from '../model/plan.js';

const CHECKING = /^\W*(?:verif|review|check|refut|audit|validat)/i;

/** A task that can write is there to change something, however its prompt is worded. */
export function roleOf({ id, work, grants, review, role }: ValidTask): TaskRole {
  if (role ?? review) return role ?? 'verify';
  if (canWrite(grants)) return 'change';
  return CHECKING.test(id) || ('prompt' in work && CHECKING.test(work.prompt)) ? 'verify' : 'scan';
}
