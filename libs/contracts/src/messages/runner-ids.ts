export const JOB_RUNNER_PREFIX = 'job-';
/** An id must fit in one token of a NATS subject. */
export const RUNNER_ID = /^[\w-]{1,64}$/;
export const LABEL = /^[\w.:=/-]{1,64}$/;

/** True for the runner inside a `belay run` that serves only itself, as in a CI job. */
export function isJobRunner(runnerId: string): boolean {
  return runnerId.startsWith(JOB_RUNNER_PREFIX);
}

/** Several servers may share a journal. This tells a service which runners' runs are its to look after. */
export function runnersServed(transport: { readonly nats?: object }, ownId: string): (runnerId: string) => boolean {
  return transport.nats ? (runnerId) => !isJobRunner(runnerId) : (runnerId) => runnerId === ownId;
}
