const spec = '\\.spec\\.ts$|^(apps|libs)/[^/]+/test/';
const forbid = (name, comment, from, to) => ({ name, comment, severity: 'error', from, to });

module.exports = {
  forbidden: [
    forbid(
      'no-cycles',
      'A cycle hides which file depends on which.',
      {},
      { circular: true, viaOnly: { dependencyTypesNot: ['type-only'] } },
    ),
    forbid('resolvable', 'An import must name something that exists.', {}, { couldNotResolve: true }),
    forbid(
      'pure-domain',
      'The domain does no I/O and knows no framework.',
      { path: '^libs/domain/' },
      { pathNot: '^libs/domain/|^node_modules/(unbash|re2js)/|^path(/posix)?$' },
    ),
    forbid(
      'journal-knows-no-events',
      'The journal stores events without knowing what they mean.',
      { path: '^libs/journal/' },
      { path: '^libs/(?!journal/|platform/)' },
    ),
    forbid(
      'terminal-only-reads',
      'Adapters read screens and spawn nothing.',
      { path: '^libs/terminal/' },
      { path: '^libs/(journal|contracts)/|node-pty|^child_process$' },
    ),
    forbid(
      'archive-on-top',
      'The archive builds on the other libraries, and none on it.',
      { path: '^libs/(?!archive/)' },
      { path: '^libs/archive/' },
    ),
    forbid(
      'archive-knows-no-store',
      'The archive is handed a journal reader, and opens no store.',
      { path: '^libs/archive/' },
      { path: '^node_modules/(@nestjs|@nats-io|@kurrent|@photostructure)/', reachable: true },
    ),
    forbid('libs-below-apps', 'A library never depends on an app.', { path: '^libs/' }, { path: '^apps/' }),
    forbid(
      'apps-apart',
      'Services meet only over the transport. The launcher alone composes them.',
      { path: '^apps/([^/]+)/', pathNot: '^apps/cli/src/launcher/' },
      { path: '^apps/', pathNot: '^apps/$1/' },
    ),
    forbid(
      'web-holds-no-rules',
      'The web app takes types from the libraries, and only these small pure modules.',
      { path: '^apps/web/src/' },
      {
        pathNot: [
          '^apps/web/',
          '^node_modules/(react|react-dom|@xterm)/',
          '^libs/contracts/src/api/access\\.ts$',
          '^libs/domain/src/(actor|ids|reasons|run/prompts/answerable|redaction/display|views/describe-status|views/warnings|writes/input)\\.ts$',
        ],
      },
    ),
    forbid(
      'journal-users',
      'Neither the runner nor the gateway touches the journal.',
      { path: '^apps/(runner|gateway)/' },
      { path: '^libs/journal/' },
    ),
    forbid(
      'ptys-in-the-runner',
      'Only the runner owns terminals.',
      { pathNot: '^apps/runner/' },
      { path: '^node_modules/node-pty/' },
    ),
    forbid(
      'clients-without-nest',
      'Client commands start quickly because they never load Nest.',
      { path: '^apps/cli/src/(client|commands|output)/', pathNot: '^apps/cli/src/commands/(run|serve)' },
      { path: '^node_modules/@nestjs/', reachable: true },
    ),
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    exclude: { path: spec },
    enhancedResolveOptions: {
      exportsFields: ['exports'],
      conditionNames: ['belay-source', 'import', 'node', 'default'],
    },
    tsConfig: { fileName: 'tsconfig.json' },
  },
};
