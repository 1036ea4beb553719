import type { DrawingPlace, Output } from '#contracts/messages/runner';
import type { Cancel, Clock } from '#domain/clock';

/** Of base64, in whole groups of four. It leaves room in a NATS message of 1 MiB. */
const PIECE_CHARS = 1000 * 1000;
/** After this, whoever began to read a drawing is taken to have left. */
const KEPT_MS = 15_000;

/** A screen in many colours draws to more than one message holds. Each is kept as it was until its last piece is read. */
export class UnreadDrawings {
  private readonly kept = new Map<number, { readonly whole: Output; readonly cancel: Cancel }>();
  private lastId = 0;

  constructor(private readonly clock: Clock) {}

  firstPiece(whole: Output): Output {
    if (whole.base64.length <= PIECE_CHARS) return whole;
    const id = ++this.lastId;
    this.kept.set(id, { whole, cancel: this.clock.after(KEPT_MS, () => this.forget(id)) });
    return this.cut(whole, { id, at: 0 });
  }

  /** Undefined once the drawing is forgotten. */
  piece(place: DrawingPlace): Output | undefined {
    const whole = this.kept.get(place.id)?.whole;
    return whole && this.cut(whole, place);
  }

  clear(): void {
    for (const id of this.kept.keys()) this.forget(id);
  }

  private cut(whole: Output, { id, at }: DrawingPlace): Output {
    const end = at + PIECE_CHARS;
    const piece = { ...whole, base64: whole.base64.slice(at, end), redrawn: at === 0 };
    if (end < whole.base64.length) return { ...piece, more: { id, at: end } };
    this.forget(id);
    return piece;
  }

  private forget(id: number): void {
    this.kept.get(id)?.cancel();
    this.kept.delete(id);
  }
}
