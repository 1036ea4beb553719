import type { AuditEntry } from './entry.js';

/** A delivery that stays uncertain for this many entries is given as uncertain, which bounds the memory. */
const HELD_MAX = 50_000;

/**
 * Gives each decision the outcome of its delivery. A decision is journaled before it is sent, so a run's entries are
 * held back, in their order, until that is known.
 */
export class SettledDecisions {
  private readonly held: AuditEntry[] = [];
  /** The held decisions whose outcome may still change, oldest first, by delivery. */
  private readonly open = new Map<string, AuditEntry>();

  add(entry: AuditEntry): void {
    const { kind, outcome, delivery_id: deliveryId = '' } = entry;
    this.held.push(entry);
    if (kind === 'decision') this.open.set(deliveryId, entry);
    const decision = kind === 'delivery' && this.open.get(deliveryId);
    if (!decision) return;
    Object.assign(decision, { outcome });
    if (outcome !== 'fallback_delivery_uncertain') this.open.delete(deliveryId);
  }

  takeSettled(): AuditEntry[] {
    const [oldest] = this.open.values();
    return oldest && this.held.length < HELD_MAX ? this.held.splice(0, this.held.indexOf(oldest)) : this.takeAll();
  }

  takeAll(): AuditEntry[] {
    this.open.clear();
    return this.held.splice(0);
  }
}
