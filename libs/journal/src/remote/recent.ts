const STREAMS_MAX = 1_000;

/** A cache of one value for each recently used stream. Losing a value only costs a request. */
export class Recent<Value> {
  private readonly values = new Map<string, Value>();

  take(stream: string): Value | undefined {
    const value = this.values.get(stream);
    this.values.delete(stream);
    return value;
  }

  keep(stream: string, value: Value): void {
    this.values.set(stream, value);
    const [oldest] = this.values.keys();
    if (oldest !== undefined && this.values.size > STREAMS_MAX) this.values.delete(oldest);
  }
}
