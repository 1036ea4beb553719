// The entry for commands that run with no server. Nothing that it imports may load Nest or NATS, which are slow to start.
export { Projector } from './queries/projector.js';

export const loadRunIndex = () => import('./search/run-index.js');

/** Loaded on demand, since it brings node:https, which would slow the start of `belay runs`. */
export const loadWebhookSender = () => import('./notifications/post.js');
