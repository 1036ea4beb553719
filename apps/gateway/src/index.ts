import type { IncomingMessage, Server, ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { NestFactory } from '@nestjs/core';
import type { NestExpressApplication } from '@nestjs/platform-express';
import type { NextFunction, Request, Response } from 'express';
import { localUrl } from '#config/gateway-settings';
import { NOTICE_ANSWER_PATH } from '#domain/webhooks/answers';
import { nestLogger, type RunningService } from '#messaging/rpc/microservice';
import { RpcClient } from '#messaging/rpc/rpc-client';
import { pollUntil } from '#platform/retry';
import { AuthService } from './auth/auth.service.js';
import { TokenService } from './auth/token.service.js';
import { GatewayModule } from './gateway.module.js';
import { SAFETY_HEADERS, serveWebApp } from './http/web-app.js';
import { BackendService } from './shared/backend.service.js';
import type { GatewayOptions } from './shared/gateway-options.js';
import { TerminalsGateway } from './terminals/terminals.gateway.js';

/** How long a stop waits, so that attached terminals learn how their agents ended. */
const DRAIN_MS = 1500;

export interface RunningGateway extends RunningService {
  readonly url: string;
  /** True if no run is live, no socket is open, no sign-in link may still be used and no command is under way. */
  isIdle(): Promise<boolean>;
}

export async function startGateway(options: GatewayOptions): Promise<RunningGateway> {
  const { log, config, tls } = options;
  const app = await NestFactory.create<NestExpressApplication>(GatewayModule.forRoot(options), {
    logger: nestLogger(log),
    bodyParser: false,
    abortOnError: false,
    forceCloseConnections: true,
    httpsOptions: tls,
  });
  const auth = app.get(AuthService);
  app.disable('x-powered-by').disable('etag');
  // Middleware and not a guard, since it covers the web app's files and unknown routes too.
  app.use((request: Request, response: Response, next: NextFunction) => {
    response.set(SAFETY_HEADERS);
    // ntfy's web app posts a button's pass from its own origin. The pass is all that lets that request in.
    const isButton = request.method === 'POST' && request.path === NOTICE_ANSWER_PATH;
    if (isButton) response.set('Access-Control-Allow-Origin', '*');
    auth.checkOrigin(request, { fromAnyPage: isButton });
    next();
  });
  serveWebApp(app);
  await app.init();

  const server: Server = app.getHttpServer();
  const [terminals, rpc] = [app.get(TerminalsGateway), app.get(RpcClient)];
  const commands = countCommands(server);
  const isBusy = () => terminals.hasClients || commands.open > 0;
  await new Promise<void>((resolve, reject) =>
    server.once('error', reject).listen(options.port, config.gateway.listen, resolve),
  );
  return {
    url: localUrl(config.gateway, (server.address() as AddressInfo).port),
    async stop() {
      await pollUntil(() => !isBusy(), { what: 'waiting for clients to leave', forMs: DRAIN_MS, everyMs: 20, log });
      await app.close();
      await rpc.close();
    },
    async isIdle() {
      const { begun } = commands;
      if (isBusy() || app.get(TokenService).expectsSignIn) return false;
      return (await app.get(BackendService).projector.live({})).runs.length === 0 && commands.begun === begun;
    },
  };
}

/** Counts the requests that can change something. */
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
