import { modelsInWords, spendInWords } from '#domain/projections/views/describe-usage';
import type { UsageView } from '#domain/projections/views/usage-view';
import type { Columns } from './table.js';

interface Spender {
  /** A server of release 0.1.0 sends none. */
  readonly usage?: UsageView;
}

/** No columns if none of these calls a model. */
export function spendColumns(items: readonly Spender[]): Columns<Spender> {
  if (!items.some(({ usage }) => spendInWords(usage))) return {};
  return { SPEND: ({ usage }) => spendInWords(usage), MODEL: ({ usage }) => (usage ? modelsInWords(usage) : '') };
}
