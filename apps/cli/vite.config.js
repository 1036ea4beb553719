import { readFileSync } from 'node:fs';
import { build, defineConfig, minifySync } from 'vite';

const { dependencies, peerDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
/** Optional packages that Nest imports only for transports that Belay does not use. */
const UNUSED = /^(?:@grpc\/|@nestjs\/websockets|amqp|ioredis|kafkajs|mqtt)/;
/** These, with all that they import, are loaded by every everyday command, and would otherwise be some twenty chunks. */
const EVERYDAY = /dist\/apps\/cli\/src\/(?:program|client\/servers|output\/(?:report-failure|prompt-card))\.js$/;

/** Belay's own code stays readable, for its stack traces. */
const minifyLibraries = {
  name: 'minify-libraries',
  generateBundle(_options, bundle) {
    for (const chunk of Object.values(bundle)) {
      if (chunk.type !== 'chunk' || !chunk.moduleIds.every((id) => id.includes('/node_modules/'))) continue;
      // Nest tells its providers apart by their classes' names.
      const options = { module: true, compress: false, mangle: { keepNames: true } };
      chunk.code = minifySync(chunk.fileName, chunk.code, options).code;
    }
  },
};

/** Express's body parser brings tables of East Asian encodings, though it refuses any JSON that is not Unicode. */
const dropEncodingTables = {
  name: 'drop-encoding-tables',
  load: (id) => (id.includes('/iconv-lite/encodings/tables/') ? '[]' : undefined),
};

/** Every confined launch waits for this program, which starts soonest as one CommonJS file that shares no chunk. */
const sandboxEntry = {
  name: 'sandbox-entry',
  async writeBundle() {
    const output = { format: 'cjs', comments: false, entryFileNames: 'sandbox-entry.cjs' };
    const options = { outDir: 'dist/bin', emptyOutDir: false, target: 'node20', rolldownOptions: { output } };
    const ssr = 'dist/apps/runner/src/sandbox/entry.js';
    await build({ configFile: false, logLevel: 'warn', publicDir: false, build: { ssr, ...options } });
  },
};

// Node takes a millisecond to find and load each module, and a server has 1,700. So the compiler's output is bundled
// with every library but the package's `dependencies`, in chunks that each command loads as it needs them.
export default defineConfig({
  logLevel: 'warn',
  publicDir: false,
  plugins: [minifyLibraries, dropEncodingTables, sandboxEntry],
  ssr: {
    noExternal: true,
    // prom-client imports OpenTelemetry's API in every server, so that is bundled, and installed only for the SDK.
    external: Object.keys({ ...dependencies, ...peerDependencies }).filter((name) => name !== '@opentelemetry/api'),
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
        'recording-worker': 'dist/apps/runner/src/recording/worker.js',
        'index-thread': 'dist/apps/projector/src/search/index-thread.js',
        'acp-client': 'dist/libs/agents/src/acp/client/main.js',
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
