import { hash } from 'node:crypto';
import { ROOT_CONTEXT, SpanStatusCode, trace, TraceFlags, type Tracer } from '@opentelemetry/api';
import type { Resource } from '@opentelemetry/resources';
import { type SpanProcessor, TracerProvider } from '@opentelemetry/sdk-trace';
import type { Projection } from '#domain/projections/projection';
import { type RunSpan, RunSpans } from '#domain/projections/run-spans';
import type { Envelope } from '#domain/run/model/envelope';
import type { Run } from '#domain/run/model/state';
import { VERSION } from '#platform/version';
import type { FeedListener } from '../feed/feed.js';

// Ids are made from the journal, so that a projector that takes over goes on with the same trace.
const traceIdOf = (runId: string) => hash('sha256', runId).slice(0, 32);
const spanIdOf = (runId: string, key: string) => hash('sha256', `${runId} ${key}`).slice(0, 16);

/** Gives each run's spans to the SDK as they end. */
export class RunTracer implements FeedListener {
  readonly provider: TracerProvider;
  readonly backlog: Projection = { handle: (...given) => void this.spansEndedBy(...given) };
  private readonly tracer: Tracer;
  private readonly runs = new Map<string, RunSpans>();
  /** The SDK takes a span's ids only from a generator. */
  private next = { traceId: '', spanId: '' };

  constructor(
    resource: Resource,
    processor: SpanProcessor,
    private readonly isOurs: (run: Run) => boolean,
    private readonly sendsSubjects: boolean,
  ) {
    const idGenerator = { generateTraceId: () => this.next.traceId, generateSpanId: () => this.next.spanId };
    this.provider = new TracerProvider({ resource, idGenerator, spanProcessors: [processor] });
    this.tracer = this.provider.getTracer('belay', VERSION);
  }

  handle(event: Envelope, before: Run | undefined, after: Run): void {
    for (const span of this.spansEndedBy(event, before, after)) this.record(after.id, span);
  }

  private spansEndedBy(event: Envelope, before: Run | undefined, after: Run): RunSpan[] {
    if (!this.isOurs(after)) return [];
    const spans = this.runs.get(after.id) ?? new RunSpans();
    if (after.endedAt === null) this.runs.set(after.id, spans);
    else this.runs.delete(after.id);
    return spans.handle(event, before, after);
  }

  private record(runId: string, { key, parentKey, name, start, end, isError, attributes, subjects }: RunSpan): void {
    const traceId = traceIdOf(runId);
    const parent = parentKey && { traceId, spanId: spanIdOf(runId, parentKey), traceFlags: TraceFlags.SAMPLED };
    this.next = { traceId, spanId: spanIdOf(runId, key) };
    const context = parent ? trace.setSpanContext(ROOT_CONTEXT, parent) : ROOT_CONTEXT;
    const span = this.tracer.startSpan(
      name,
      { startTime: new Date(start), attributes: { 'belay.run.id': runId } },
      context,
    );
    for (const [attribute, value] of Object.entries({ ...attributes, ...(this.sendsSubjects && subjects) }))
      if (value !== null && value !== undefined) span.setAttribute(attribute, value);
    if (isError) span.setStatus({ code: SpanStatusCode.ERROR });
    span.end(new Date(end));
  }
}
