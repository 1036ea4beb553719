import type { IncomingMessage, Server, ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { Controller, Get, Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import type { NestExpressApplication } from '@nestjs/platform-express';
import { projectorService } from '#contracts/services/projector';
import { runnerService } from '#contracts/services/runner';
import { supervisorService } from '#contracts/services/supervisor';
import { type Log, systemClock } from '#contracts/system';
import { Link } from '#contracts/transport/link';
import { nestLogger, type RunningService } from '#contracts/transport/microservice';
import type { Transport } from '#contracts/transport/transport';
import { AgentsController } from './agents.controller.js';
import { Door } from './door.js';
import { guard } from './http-edge.js';
import { PromptsController } from './prompts.controller.js';
import { RunsController } from './runs.controller.js';
import { Services } from './services.js';
import { serveSockets } from './sockets.js';

/** About how long a service takes to restart on a busy machine. */
const PATIENCE_MS = 5000;
const FAREWELL_MS = 1500;

@Controller('api/health')
class HealthController {
  @Get()
  health() {
    return { status: 'ok' };
  }
}

@Module({ controllers: [HealthController, RunsController, AgentsController, PromptsController] })
class GatewayModule {}

export interface GatewayOptions {
  readonly transport: Transport;
  readonly log: Log;
  readonly runnerId: string;
  readonly token: string;
  /** 0 picks a free one. */
  readonly port: number;
}

export interface RunningGateway extends RunningService {
  readonly url: string;
  /** No run is live, no terminal is attached, and nothing is being asked that could change that. */
  isIdle(): Promise<boolean>;
}

export async function startGateway({ transport, log, runnerId, token, port }: GatewayOptions): Promise<RunningGateway> {
  const link = new Link(transport, PATIENCE_MS);
  await link.connect();
  const services = new Services(
    link.to(supervisorService),
    link.to(projectorService),
    link.to(runnerService(runnerId)),
  );
  const module = { module: GatewayModule, providers: [{ provide: Services, useValue: services }] };
  const options = { logger: nestLogger(log), bodyParser: false, abortOnError: false, forceCloseConnections: true };
  const app = await NestFactory.create<NestExpressApplication>(module, options);
  const door = new Door(token, systemClock);
  guard(app, door, log);
  await app.init();

  const server: Server = app.getHttpServer();
  const sockets = serveSockets(server, door, services, log);
  const commands = countCommands(server);
  const isBusy = () => sockets.clients.size > 0 || commands.open > 0;
  const stop = async () => {
    // Attached terminals get a moment to hear how their agents ended.
    for (let waitedMs = 0; isBusy() && waitedMs < FAREWELL_MS; waitedMs += 20) await sleep(20);
    for (const socket of sockets.clients) socket.terminate();
    await app.close();
    await link.close();
  };
  await new Promise<void>((resolve, reject) => server.once('error', reject).listen(port, '127.0.0.1', resolve));
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    stop,
    async isIdle() {
      const { begun } = commands;
      return !isBusy() && (await services.projector.agents({ from: 0 })).items.length === 0 && commands.begun === begun;
    },
  };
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
