import { Module } from '@nestjs/common';
import type { OtlpSettings, ScrapeAddress } from '#config/outputs';
import { type AppendedEvent, projectorService } from '#contracts/messages/projector';
import type { Log } from '#platform/log';
import { systemClock } from '#platform/system';
import { type RunningService, serve } from '#messaging/rpc/microservice';
import type { Transport } from '#messaging/transport/transport';
import type { Run } from '#domain/run/model/state';
import type { JournalReader } from '#journal';
import { EventPublisher, type Publish } from '../feed/event-publisher.js';
import { Feed } from '../feed/feed.js';
import { Metrics } from '../metrics/metrics.js';
import { MetricsController } from '../metrics/metrics.controller.js';
import { type Notifications, Notifier } from '../notifications/notifier.js';
import type { Projector } from '../queries/projector.js';
import { listenForScrapes } from '../metrics/scrape-listener.js';
import { MetricsExporter } from '../metrics/metrics-exporter.js';

const SWEEP_MS = 1000;

@Module({ controllers: [MetricsController] })
class MetricsModule {}

export interface LeaderPorts {
  readonly transport: Transport;
  readonly journal: JournalReader;
  readonly log: Log;
  readonly projector: Projector;
  /** Missing where there is no NATS for dashboards. */
  readonly publish: Publish | undefined;
  readonly notifications: Notifications;
  readonly scrapeAddress: ScrapeAddress | undefined;
  readonly otlp: OtlpSettings | undefined;
  /** False while this projector's lease is in doubt. */
  readonly maySend: () => boolean;
}

interface RunningTasks extends RunningService {
  readonly feed: Feed;
  readonly metrics: Metrics;
  readonly publisher: EventPublisher | undefined;
  readonly notifier: Notifier;
}

/** The work that only one projector may do at a time: publishing events, sending notices and traces, and counting metrics. */
export class LeaderTasks {
  private running: RunningTasks | undefined;

  constructor(private readonly ports: LeaderPorts) {}

  /** Each start begins afresh, at the journal's end. */
  async start(): Promise<void> {
    const { transport, journal, log, projector, publish, notifications, scrapeAddress, otlp, maySend } = this.ports;
    const clock = systemClock;
    const isOurs = (run: Run) => projector.isOurs(run);
    const metrics = new Metrics(clock, isOurs);
    const publisher = publish && new EventPublisher(publish);
    const notifier = new Notifier({
      ...notifications,
      clock,
      log,
      isOurs,
      ended: (outcome) => metrics.webhookEnded(outcome),
    });
    const series = () => exporter.series();
    const telemetry = otlp && (await import('../telemetry/otlp.js')).startOtlp(otlp, { log, isOurs, maySend, series });
    const listeners = [metrics, publisher, notifier, telemetry?.tracer].filter((listener) => !!listener);
    const feed = new Feed(journal, clock, log, listeners);
    const exporter: MetricsExporter = new MetricsExporter(projector, feed, metrics);
    const module = { module: MetricsModule, providers: [{ provide: MetricsExporter, useValue: exporter }] };
    const service = await serve(module, transport.server(projectorService.address), log);
    const listener = scrapeAddress && (await listenForScrapes(scrapeAddress, exporter, log));
    await feed.sweep();
    await notifier.claimAll();
    const sweeping = setInterval(() => void feed.sweep().then(() => notifier.sweep()), SWEEP_MS);
    this.running = {
      feed,
      metrics,
      publisher,
      notifier,
      async stop() {
        clearInterval(sweeping);
        await Promise.all([service.stop(), listener?.stop()]);
        await feed.sweep();
        await notifier.stop();
        await telemetry?.stop();
      },
    };
  }

  async stop(): Promise<void> {
    const { running } = this;
    this.running = undefined;
    await running?.stop();
  }

  appended({ runId, tookMs }: AppendedEvent): void {
    for (const ms of tookMs) this.running?.metrics.appendTook(ms);
    this.running?.feed.appended(runId);
  }

  setOutages(runIds: readonly string[]): void {
    this.running?.publisher?.setOutages(runIds, this.running.feed.live);
    this.running?.notifier.setOutages(runIds, this.running.feed.live);
  }

  reconnected(): void {
    void this.running?.feed.reconnected();
  }
}
