import { type DynamicModule, Module } from '@nestjs/common';
import { APP_FILTER, APP_INTERCEPTOR, APP_PIPE } from '@nestjs/core';
import { AuthModule } from './auth/auth.module.js';
import { HealthModule } from './health/health.module.js';
import { HistoryModule } from './history/history.module.js';
import { JsonBodyInterceptor } from './http/json-body.interceptor.js';
import { RefusalFilter } from './http/refusal.filter.js';
import { RequestPipe } from './http/request.pipe.js';
import { PlansModule } from './plans/plans.module.js';
import { PolicyModule } from './policy/policy.module.js';
import { PromptsModule } from './prompts/prompts.module.js';
import { RunsModule } from './runs/runs.module.js';
import { GATEWAY_OPTIONS, type GatewayOptions } from './shared/gateway-options.js';
import { TerminalsModule } from './terminals/terminals.module.js';

@Module({
  imports: [
    HealthModule,
    AuthModule,
    RunsModule,
    PromptsModule,
    PolicyModule,
    PlansModule,
    HistoryModule,
    TerminalsModule,
  ],
  providers: [
    { provide: APP_INTERCEPTOR, useClass: JsonBodyInterceptor },
    { provide: APP_PIPE, useClass: RequestPipe },
    { provide: APP_FILTER, useClass: RefusalFilter },
  ],
})
export class GatewayModule {
  static forRoot(options: GatewayOptions): DynamicModule {
    const providers = [{ provide: GATEWAY_OPTIONS, useValue: options }];
    return { module: GatewayModule, global: true, providers, exports: providers };
  }
}
