import { type AuditEntry, instantOf } from '#domain/projections/audit/entry';

/** The last `limit` entries, with about twice that many in memory. Unless they come `inOrder`, they are sorted by time. */
export async function newest(
  batches: AsyncIterable<readonly AuditEntry[]>,
  limit: number,
  inOrder: boolean,
): Promise<AuditEntry[]> {
  let kept: { readonly entry: AuditEntry; readonly instant: bigint }[] = [];
  const cut = () => (kept = kept.sort((one, other) => Number(one.instant - other.instant)).slice(-limit));
  for await (const entries of batches) {
    for (const entry of entries) kept.push({ entry, instant: inOrder ? 0n : (instantOf(entry) ?? 0n) });
    if (kept.length > 2 * limit) cut();
  }
  return cut().map(({ entry }) => entry);
}
