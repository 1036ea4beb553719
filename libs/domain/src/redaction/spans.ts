export const MARK = '[REDACTED]';

/** From `start` up to, but without, `end`. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

/** In order, with overlaps joined. Spans that only touch stay apart. */
export function merged(spans: readonly Span[]): Span[] {
  const result: Span[] = [];
  for (const span of spans.toSorted((a, b) => a.start - b.start)) {
    const last = result.at(-1);
    if (last && span.start < last.end)
      result[result.length - 1] = { start: last.start, end: Math.max(last.end, span.end) };
    else result.push(span);
  }
  return result;
}

export function masked(text: string, spans: readonly Span[], mask: (hidden: string) => string = () => MARK): string {
  let result = '';
  let at = 0;
  for (const { start, end } of merged(spans)) {
    result += text.slice(at, start) + mask(text.slice(start, end));
    at = end;
  }
  return result + text.slice(at);
}
