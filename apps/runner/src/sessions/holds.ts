/** Holds a program's output back for as long as there is any reason to. */
export class Holds<Reason> {
  private readonly reasons = new Set<Reason>();

  constructor(private readonly hold: (held: boolean) => void) {}

  set(reason: Reason, held: boolean): void {
    if (held) this.reasons.add(reason);
    else this.reasons.delete(reason);
    this.hold(this.reasons.size > 0);
  }

  clear(): void {
    this.reasons.clear();
  }
}
