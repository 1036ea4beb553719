import { Module } from '@nestjs/common';
import { RpcClient } from '#messaging/rpc/rpc-client';
import { BackendService } from './backend.service.js';
import { GatewayConfig } from './gateway-config.js';
import { GATEWAY_OPTIONS, type GatewayOptions } from './gateway-options.js';

/** How long a request that reached nobody is tried again: about as long as a service restarts on a busy machine. */
const RETRY_UNSENT_MS = 5000;

async function connect({ transport }: GatewayOptions): Promise<RpcClient> {
  const rpc = new RpcClient(transport, RETRY_UNSENT_MS);
  await rpc.connect();
  return rpc;
}

@Module({
  providers: [{ provide: RpcClient, useFactory: connect, inject: [GATEWAY_OPTIONS] }, BackendService, GatewayConfig],
  exports: [RpcClient, BackendService, GatewayConfig],
})
export class SharedModule {}
