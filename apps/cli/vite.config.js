import { readFileSync } from 'node:fs';
import { defineConfig } from 'vite';

const { dependencies, peerDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
/** Optional packages that Nest imports only for transports that Belay does not use. */
const UNUSED = /^(?:@grpc\/|@nestjs\/websockets|amqp|ioredis|kafkajs|mqtt)/;
/** These, with all that they import, are loaded by every everyday command, and would otherwise be some twenty chunks. */
const EVERYDAY = /dist\/apps\/cli\/src\/(?:program|client\/servers|output\/(?:report-failure|prompt-card))\.js$/;

// Node takes a millisecond to find and load each module, and a server has 1,700. So the compiler's output is bundled
// with every library but the package's `dependencies`, in chunks that each command loads as it needs them.
export default defineConfig({
  logLevel: 'warn',
  publicDir: false,
  ssr: {
    noExternal: true,
    external: Object.keys({ ...dependencies, ...peerDependencies }),
    // Prefers a library's ES module build, from which the bundler can drop unused code.
    resolve: { conditions: ['es2015', 'module', 'node'], mainFields: ['es2015', 'module', 'main'] },
  },
  build: {
    ssr: true,
    outDir: 'dist/bin',
    target: 'node20',
    license: { fileName: 'LICENSES.md' },
    rolldownOptions: {
      input: {
        belay: 'dist/apps/cli/src/main.js',
        'acp-client': 'dist/libs/agents/src/acp/client/main.js',
        'sandbox-entry': 'dist/apps/runner/src/sandbox/entry.js',
      },
      external: UNUSED,
      // So that importing one name from the terminal library's index does not load the emulator too.
      treeshake: { moduleSideEffects: [{ test: /dist\/libs\/terminal\//, sideEffects: false }] },
      output: {
        keepNames: true,
        comments: false,
        entryFileNames: '[name].js',
        chunkFileNames: '[name]-[hash].js',
        codeSplitting: { groups: [{ name: 'everyday', test: EVERYDAY }] },
      },
    },
  },
});
