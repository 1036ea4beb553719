// The entry for commands that run with no server. Nothing that it imports may load Nest or NATS, which are slow to start.
export { post } from './notifications/post.js';
export { Projector } from './queries/projector.js';
