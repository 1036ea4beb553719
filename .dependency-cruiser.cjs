const spec = '\\.spec\\.ts$|^(apps|libs)/[^/]+/test/';
const forbid = (name, comment, from, to) => ({ name, comment, severity: 'error', from, to });

/** The libraries that each library may import. */
const LIBRARIES = {
  domain: [],
  platform: ['domain'],
  journal: ['platform'],
  terminal: ['domain'],
  agents: ['domain', 'platform', 'terminal'],
  contracts: ['domain', 'platform', 'journal', 'agents', 'archive'],
  config: ['domain', 'platform', 'contracts', 'agents'],
  messaging: ['domain', 'platform', 'journal', 'contracts'],
  archive: ['domain', 'platform', 'journal', 'terminal'],
};
const SERVICES = 'gateway|projector|runner|supervisor';

// scripts/folder-cycles.js checks the one rule that this tool cannot: no cycle between folders, type imports included.
module.exports = {
  forbidden: [
    forbid(
      'no-cycles',
      'A cycle hides which file depends on which.',
      {},
      { circular: true, viaOnly: { dependencyTypesNot: ['type-only'] } },
    ),
    forbid('resolvable', 'An import must name something that exists.', {}, { couldNotResolve: true }),
    ...Object.entries(LIBRARIES).map(([library, below]) =>
      forbid(
        `layer-${library}`,
        `libs/${library} imports no app, and of the libraries only: ${below.join(', ') || 'none'}.`,
        { path: `^libs/${library}/` },
        { path: '^(apps|libs)/', pathNot: `^libs/(${[library, ...below].join('|')})/` },
      ),
    ),
    forbid(
      'pure-domain',
      'The domain does no I/O and knows no framework.',
      { path: '^libs/domain/' },
      { pathNot: '^libs/domain/|^node_modules/(diff|unbash|re2js|ipaddr\\.js)/|^path(/posix)?$' },
    ),
    forbid(
      'terminal-only-reads',
      'The terminal library reads screens and spawns nothing.',
      { path: '^libs/terminal/' },
      { path: 'node-pty|^child_process$' },
    ),
    forbid(
      'archive-knows-no-store',
      'The archive is handed a journal reader, and opens no store.',
      { path: '^libs/archive/' },
      { path: '^node_modules/(@nestjs|@nats-io|@kurrent|@photostructure)/', reachable: true },
    ),
    forbid(
      'contracts-only-name-the-archive',
      'Some routes return what the archive builds, but a client must not load it.',
      { path: '^libs/contracts/' },
      { path: '^libs/archive/', dependencyTypesNot: ['type-only'] },
    ),
    forbid(
      'apps-apart',
      'Services meet only over the transport, and only the server composes them.',
      { path: '^apps/([^/]+)/', pathNot: '^apps/(server|cli)/' },
      { path: '^apps/', pathNot: '^apps/$1/' },
    ),
    forbid(
      'services-by-their-entries',
      'The server imports a service through index.ts, or through offline.ts for the parts that need no Nest.',
      { path: '^apps/server/' },
      { path: '^apps/', pathNot: `^apps/server/|^apps/(${SERVICES})/src/(index|offline)\\.ts$` },
    ),
    forbid(
      'cli-knows-one-server-entry',
      'The CLI is a client. All that it takes from other apps comes through the entry of the server.',
      { path: '^apps/cli/' },
      { path: '^apps/', pathNot: '^apps/cli/|^apps/server/src/index\\.ts$' },
    ),
    forbid(
      'cli-loads-the-server-lazily',
      'Client commands start quickly because they do not load the server.',
      { path: '^apps/cli/' },
      { path: '^apps/server/', dependencyTypesNot: ['dynamic-import', 'type-only'] },
    ),
    forbid(
      'cli-without-nest',
      'Client commands start quickly because they never load Nest.',
      { path: '^apps/cli/' },
      { path: '^node_modules/@nestjs/|^libs/messaging/' },
    ),
    forbid(
      'logic-without-nest',
      'The simulation runs the logic of the supervisor and the runner, so only their entries and controllers know Nest.',
      { path: '^apps/(supervisor|runner)/', pathNot: '(/src/index|\\.controller)\\.ts$' },
      { path: '^node_modules/(@nestjs|@nats-io)/|^libs/messaging/' },
    ),
    forbid(
      'web-holds-no-rules',
      'The web app takes types from the libraries, and only these small pure modules.',
      { path: '^apps/web/src/' },
      {
        dependencyTypesNot: ['type-only'],
        pathNot: [
          '^apps/web/',
          '^node_modules/(react|react-dom|@xterm)/',
          '^libs/contracts/src/api/(access|fill-path)\\.ts$',
          '^libs/domain/src/(actor|ids|question|reasons|policy/remembered-rule|redaction/display|run/model/(action|input|plain-keys|run-outcome)|run/prompts/answerable|trials/caveats)\\.ts$',
          '^libs/domain/src/projections/(forensics/conclusion|views/(action-csv|action-view|describe-[a-z]+|warnings))\\.ts$',
        ],
      },
    ),
    forbid(
      'acp-client-stays-small',
      'One runs beside each ACP agent, so it loads only the SDK and these small modules.',
      { path: '^libs/agents/src/acp/client/' },
      {
        dependencyTypesNot: ['type-only', 'core'],
        pathNot: [
          '^libs/agents/src/acp/(client/|messages\\.ts$)',
          '^node_modules/@agentclientprotocol/',
          '^libs/(domain/src/redaction/display|platform/src/errors)\\.ts$',
        ],
      },
    ),
    forbid(
      'acp-sdk-in-the-client',
      'No service loads the SDK, which builds all its schemas when it is imported.',
      { pathNot: '^libs/agents/src/acp/client/' },
      { path: '^node_modules/@agentclientprotocol/', dependencyTypesNot: ['type-only'] },
    ),
    forbid(
      'journal-users',
      'The runner and the gateway never touch the journal.',
      { path: '^apps/(runner|gateway)/' },
      { path: '^libs/journal/', dependencyTypesNot: ['type-only'] },
    ),
    forbid(
      'ptys-in-the-runner',
      'Only the runner owns terminals.',
      { pathNot: '^apps/runner/' },
      { path: '^node_modules/node-pty/' },
    ),
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    exclude: { path: spec },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: {
      exportsFields: ['exports'],
      conditionNames: ['belay-source', 'import', 'node', 'default'],
    },
    tsConfig: { fileName: 'tsconfig.json' },
  },
};
