// The one entry to the server. Each part is loaded when it is asked for, and this file imports nothing, so a command
// that needs no running service loads neither Nest, node-pty nor NATS.
const LOADERS = {
  sharedServer: () => import('./serving/shared-server.js'),
  jobServer: () => import('./serving/job-server.js'),
  singleService: () => import('./serving/single-service.js'),
  credentials: () => import('./credentials/make-credentials.js'),
  backup: () => import('./backup/take-backup.js'),
  restore: () => import('./backup/restore-backup.js'),
  prune: () => import('./retention/prune-runs.js'),
  // The services' own logic, for commands that work while no server is up.
  agentChecks: () => import('./offline/agent-checks.js'),
  offlineTokens: () => import('./offline/tokens.js'),
  offlineProjectRules: () => import('./offline/project-rules.js'),
  offlineIndex: () => import('./offline/run-index.js'),
  offlineRunner: () => import('../../runner/src/offline.js'),
  offlineProjector: () => import('../../projector/src/offline.js'),
};

export type ServerParts = { [Name in keyof typeof LOADERS]: Awaited<ReturnType<(typeof LOADERS)[Name]>> };

export const loaders: { readonly [Name in keyof ServerParts]: () => Promise<ServerParts[Name]> } = LOADERS;

export type { StoreLocation } from './backup/stores.js';
export type { ServerOptions } from './services/server-options.js';
export type { SharedServer, SharedServerOptions } from './serving/shared-server.js';
