import 'reflect-metadata';
import {
  type ArgumentMetadata,
  Catch,
  type DynamicModule,
  type ExceptionFilter,
  type LoggerService,
  type PipeTransform,
} from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import type { MicroserviceOptions } from '@nestjs/microservices';
import { type Observable, throwError } from 'rxjs';
import { Refusal } from '#domain/refusals';
import { describeError } from '#platform/errors';
import type { Log } from '#platform/log';
import { KeysOrder, OutputRequest, WriteOrder } from '#contracts/messages/runner';
import { FactsReport, KeysRequest } from '#contracts/messages/supervisor';
import { problemsWith, type Shape } from '#contracts/validation/checks';
import type { TransportServer } from '../transport/transport.js';

/**
 * Checking these takes about 0.1 ms of each answer and each key. Services build them from typed values, and none is a
 * client's request, so they are checked only when they come from another process.
 */
const TRUSTED_IN_PROCESS: readonly unknown[] = [FactsReport, WriteOrder, KeysRequest, KeysOrder, OutputRequest];

/** Only a log line depends on this text. If Nest changes it, Nest's own words are logged. */
const NEST_DISCONNECTED = 'NatsError: type: "disconnect".';

export interface RunningService {
  /** Takes no new request, finishes those under way, and then stops. */
  stop(): Promise<void>;
}

/** Checks each argument that is typed as a DTO class. */
export class ShapePipe implements PipeTransform {
  constructor(private readonly trusted: readonly unknown[] = []) {}

  transform(value: unknown, { metatype, type }: ArgumentMetadata): unknown {
    if (!metatype || type === 'custom' || metatype === Object || metatype === String) return value;
    if (this.trusted.includes(metatype)) return value;
    const problems = problemsWith(metatype as Shape, value ?? {});
    if (problems.length > 0) throw new Refusal('request_invalid', `The request is malformed: ${problems.join('; ')}.`);
    return value;
  }
}

/** Only a refusal leaves a service. Any other error stays in its log, since its text could hold anything. */
export function refusalOf(error: unknown, log: Log): Refusal {
  const refusal = Refusal.from(error);
  if (!refusal) log.error('A request failed', error);
  return refusal ?? new Refusal('internal_error');
}

@Catch()
class RefusalFilter implements ExceptionFilter {
  constructor(private readonly log: Log) {}

  catch(error: unknown): Observable<never> {
    return throwError(() => refusalOf(error, this.log).toJSON());
  }
}

export function nestLogger(log: Log): LoggerService {
  return {
    log: () => undefined,
    warn: (message: unknown) => log.warn(describeError(message)),
    error: (message: unknown) =>
      log.error(
        message === NEST_DISCONNECTED ? 'The connection to NATS was lost. Reconnecting.' : describeError(message),
      ),
  };
}

export async function serve(module: DynamicModule, strategy: TransportServer, log: Log): Promise<RunningService> {
  const options = { strategy, logger: nestLogger(log), abortOnError: false };
  const app = await NestFactory.createMicroservice<MicroserviceOptions>(module, options);
  app
    .useGlobalPipes(new ShapePipe(strategy.isInProcess ? TRUSTED_IN_PROCESS : []))
    .useGlobalFilters(new RefusalFilter(log));
  await app.listen();
  return { stop: () => app.close() };
}
