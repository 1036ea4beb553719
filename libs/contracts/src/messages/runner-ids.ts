export { MAIN_RUNNER } from '#domain/ids';

export const JOB_RUNNER_PREFIX = 'job-';
/** One word of a subject. */
export const RUNNER_ID = /^[\w-]{1,64}$/;
export const LABEL = /^[\w.:=/-]{1,64}$/;

/** It lives inside one `belay run`, together with services of its own. */
export function isJobRunner(runnerId: string): boolean {
  return runnerId.startsWith(JOB_RUNNER_PREFIX);
}

/** Whose runs a service looks after, among all in a journal that several servers may share. */
export function runnersServed(transport: { readonly nats?: object }, ownId: string): (runnerId: string) => boolean {
  return transport.nats ? (runnerId) => !isJobRunner(runnerId) : (runnerId) => runnerId === ownId;
}
