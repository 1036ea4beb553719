import type { IncomingMessage, Server, ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import type { NestExpressApplication } from '@nestjs/platform-express';
import { ServiceDiscovery } from '#messaging/discovery/service-discovery';
import { supervisorRouter } from '#messaging/discovery/supervisor-router';
import type { Config } from '#config/config';
import { localUrl } from '#config/gateway-config';
import type { InfrastructureReport } from '#contracts/messages/health';
import { projectorService } from '#contracts/messages/projector';
import type { SharedDocument } from '#messaging/cluster/shared-document';
import type { Log } from '#platform/log';
import { systemClock, systemEntropy } from '#platform/system';
import { RpcClient } from '#messaging/rpc/rpc-client';
import { nestLogger, type RunningService } from '#messaging/rpc/microservice';
import type { Transport } from '#messaging/transport/transport';
import { AuthController } from './auth/auth.controller.js';
import { AuthService } from './auth/auth.service.js';
import { TokenService } from './auth/token.service.js';
import { AgentsController } from './runs/agents.controller.js';
import { HistoryController } from './history/history.controller.js';
import { guard } from './http/refusal.filter.js';
import { HealthService } from './health/health.service.js';
import { LaunchService } from './runs/launch.service.js';
import { PlansService } from './plans/plans.service.js';
import { HealthController } from './health/health.controller.js';
import { PlansController } from './plans/plans.controller.js';
import { PromptsController } from './prompts/prompts.controller.js';
import { RunsController } from './runs/runs.controller.js';
import { BackendService } from './shared/backend.service.js';
import { GatewayConfig } from './shared/gateway-config.js';
import { PresenceService } from './terminals/presence.service.js';
import { OverviewService } from './terminals/overview.service.js';
import { serveSockets } from './terminals/terminals.gateway.js';

/** About how long a service takes to restart on a busy machine. */
const PATIENCE_MS = 5000;
const FAREWELL_MS = 1500;

@Module({
  controllers: [
    HealthController,
    AuthController,
    RunsController,
    AgentsController,
    PromptsController,
    PlansController,
    HistoryController,
  ],
  providers: [LaunchService, PlansService],
})
export class GatewayModule {}

export interface GatewayOptions {
  readonly transport: Transport;
  readonly log: Log;
  readonly runnerId: string;
  /** The owner's. */
  readonly token: string;
  readonly namedTokens: SharedDocument;
  /** 0 picks a free one. */
  readonly port: number;
  /** It need not exist. */
  readonly configFile: string;
  /** As it was when the server started. */
  readonly config: Config;
  /** The contents of the files that `gateway.tls` names. */
  readonly tls: { readonly cert: string; readonly key: string } | undefined;
  readonly sealKey: () => string | undefined;
  readonly groundwork: () => Promise<InfrastructureReport>;
}

export interface RunningGateway extends RunningService {
  readonly url: string;
  /** No run is live, nobody is connected or expected, and nothing is being asked that could change that. */
  isIdle(): Promise<boolean>;
}

export async function startGateway(options: GatewayOptions): Promise<RunningGateway> {
  const { transport, log, config, tls } = options;
  const { gateway } = config;
  const site = new GatewayConfig(options.configFile, config, options.sealKey);
  const keyring = new TokenService(options.token, options.namedTokens, { clock: systemClock, entropy: systemEntropy });
  const link = new RpcClient(transport, PATIENCE_MS);
  await link.connect();
  const backend = servicesOver(link, options);
  const providers = [
    { provide: BackendService, useValue: backend },
    { provide: HealthService, useValue: new HealthService(link, backend.projector, options.groundwork) },
    { provide: GatewayConfig, useValue: site },
    { provide: TokenService, useValue: keyring },
  ];
  const app = await NestFactory.create<NestExpressApplication>(
    { module: GatewayModule, providers },
    { logger: nestLogger(log), bodyParser: false, abortOnError: false, forceCloseConnections: true, httpsOptions: tls },
  );
  const door = new AuthService(keyring, gateway, systemClock);
  guard(app, door, log);
  await app.init();

  const server: Server = app.getHttpServer();
  const presence = new PresenceService(link);
  const sockets = serveSockets(server, door, {
    backend,
    presence,
    overviews: new OverviewService(backend, presence),
    log,
  });
  const commands = countCommands(server);
  const isBusy = () => sockets.clients.size > 0 || commands.open > 0;
  const stop = async () => {
    // Attached terminals get a moment to hear how their agents ended.
    for (let waitedMs = 0; isBusy() && waitedMs < FAREWELL_MS; waitedMs += 20) await sleep(20);
    for (const socket of sockets.clients) socket.terminate();
    await app.close();
    await link.close();
  };
  await new Promise<void>((resolve, reject) =>
    server.once('error', reject).listen(options.port, gateway.listen, resolve),
  );
  return {
    url: localUrl(gateway, (server.address() as AddressInfo).port),
    stop,
    async isIdle() {
      const { begun } = commands;
      if (isBusy() || site.expectsVisitor) return false;
      return (await backend.projector.live({})).runs.length === 0 && commands.begun === begun;
    },
  };
}

function servicesOver(link: RpcClient, { transport, runnerId }: GatewayOptions): BackendService {
  const discovery = {
    supervisors: new ServiceDiscovery(link, 'supervisor', runnerId),
    runners: new ServiceDiscovery(link, 'runner', runnerId),
  };
  const supervisor = supervisorRouter(link, discovery.supervisors, { isPatient: true });
  return new BackendService(
    link,
    supervisor,
    link.to(projectorService),
    discovery,
    transport.nats ? undefined : runnerId,
  );
}

function countCommands(server: Server): { readonly begun: number; readonly open: number } {
  const commands = { begun: 0, open: 0 };
  server.on('request', (request: IncomingMessage, response: ServerResponse) => {
    if (request.method === 'GET') return;
    commands.begun++;
    commands.open++;
    response.once('close', () => commands.open--);
  });
  return commands;
}
