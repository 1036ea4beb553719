import { serviceLog } from '#platform/log';
import type { RunningService } from '#messaging/rpc/microservice';
import type { ServiceName } from '../serving/server.js';

/** Logs that a service has started, and later that it has stopped. */
export function logged<Service extends RunningService>(name: ServiceName, service: Service): Service {
  const log = serviceLog(name);
  log.info('Started');
  return { ...service, stop: () => service.stop().then(() => log.info('Stopped')) };
}
