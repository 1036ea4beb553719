import type { DialogRule } from '#terminal/reading/dialog-table';

/** Gives these dialogs the keys that answer them, except where one names its own. */
export function answeredBy(keys: Pick<DialogRule, 'allow' | 'deny'>, dialogs: readonly DialogRule[]): DialogRule[] {
  return dialogs.map((dialog) => ({ ...dialog, allow: dialog.allow ?? keys.allow, deny: dialog.deny ?? keys.deny }));
}
