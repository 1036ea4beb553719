import { type BackedUp, type Exported, localUser, noteCustody } from '#archive/custody';
import { describeError } from '#platform/errors';
import { printNotice } from '../../output/print.js';
import type { Settings } from '../settings.js';

/** A failure only warns: whoever can read the journal can copy it anyway, and a full disk is a reason to. */
export function noteCopy({ data }: Settings, copy: Omit<Exported, 'by'> | Omit<BackedUp, 'by'>): void {
  try {
    noteCustody(data, { ...copy, by: localUser() });
  } catch (error) {
    printNotice(describeError(error));
  }
}
