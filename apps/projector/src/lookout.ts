import { Module } from '@nestjs/common';
import { type AppendedNews, projectorService } from '#contracts/services/projector';
import { type Log, systemClock } from '#contracts/system';
import { type RunningService, serve } from '#contracts/transport/microservice';
import type { Transport } from '#contracts/transport/transport';
import type { JournalReader } from '#journal';
import { Bulletin, type Publish } from './bulletin.js';
import { Feed } from './feed.js';
import { Metrics } from './metrics.js';
import { MetricsController } from './metrics.controller.js';
import type { Projector } from './projector.js';
import { Scrape } from './scrape.js';

const SWEEP_MS = 1000;

@Module({ controllers: [MetricsController] })
class MetricsModule {}

export interface LookoutPorts {
  readonly transport: Transport;
  readonly journal: JournalReader;
  readonly log: Log;
  readonly projector: Projector;
  /** Missing where there is no NATS for dashboards. */
  readonly publish: Publish | undefined;
}

interface Watch extends RunningService {
  readonly feed: Feed;
  readonly metrics: Metrics;
  readonly bulletin: Bulletin | undefined;
}

/** All that a projector does unasked, and that two must not do at once: the feed, the notices and the metrics. */
export class Lookout {
  private watch: Watch | undefined;

  constructor(private readonly ports: LookoutPorts) {}

  /** Each start begins afresh, at the journal's end. */
  async start(): Promise<void> {
    const { transport, journal, log, projector, publish } = this.ports;
    const metrics = new Metrics(systemClock, (run) => projector.isOurs(run));
    const bulletin = publish && new Bulletin(publish);
    const feed = new Feed(journal, systemClock, log, [metrics, ...(bulletin ? [bulletin] : [])]);
    const scrape = new Scrape(projector, feed, metrics);
    const module = { module: MetricsModule, providers: [{ provide: Scrape, useValue: scrape }] };
    const service = await serve(module, transport.server(projectorService.address), log);
    await feed.sweep();
    const sweeping = setInterval(() => void feed.sweep(), SWEEP_MS);
    this.watch = {
      feed,
      metrics,
      bulletin,
      async stop() {
        clearInterval(sweeping);
        await service.stop();
        await feed.sweep();
      },
    };
  }

  async stop(): Promise<void> {
    const { watch } = this;
    this.watch = undefined;
    await watch?.stop();
  }

  appended({ runId, tookMs }: AppendedNews): void {
    this.watch?.metrics.appendTook(tookMs);
    this.watch?.feed.appended(runId);
  }

  hearOutages(runIds: readonly string[]): void {
    this.watch?.bulletin?.hearOutages(runIds, this.watch.feed.live);
  }

  reconnected(): void {
    void this.watch?.feed.reconnected();
  }
}
