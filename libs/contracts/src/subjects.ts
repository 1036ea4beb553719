export const DEFAULT_PREFIX = 'belay';

/** A subject between services. These carry environments, typed text and unredacted commands, so nothing may store them. */
export function privateSubject(prefix: string, pattern: string): string {
  return `${prefix}.private.${pattern}`;
}

/** Each service has its own prefix for replies, so that NATS permissions can keep the others from reading them. */
export function inboxPrefix(prefix: string, service: string): string {
  return `${prefix}.inbox.${service}`;
}

/** An agent's name may hold anything, so what NATS would read as a dot, a wildcard or a space is percent-encoded. */
export function dashboardSubject(prefix: string, topic: string, tokens: readonly string[]): string {
  const encode = (token: string) =>
    encodeURIComponent(token.toWellFormed()).replaceAll('.', '%2E').replaceAll('*', '%2A');
  return [prefix, topic, ...tokens.map(encode)].join('.');
}

export type Replicated = 'supervisor' | 'runner';

/** The private pattern of the heartbeats of supervisors or of runners. */
export function aliveSubject(kind: Replicated): string {
  return `alive.${kind}`;
}

/** A private pattern, on which gateways tell each other who is connected. */
export const PRESENCE_SUBJECT = 'presence';

/** A cluster's key-value buckets. Each belongs to one service. */
export type Bucket = 'supervisors' | 'projectors' | 'notices' | 'tokens' | 'remembered';

export function bucketName(prefix: string, bucket: Bucket): string {
  return `${prefix.replaceAll('.', '_')}-${bucket}`;
}
