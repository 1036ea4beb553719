import { readFileSync, rmSync } from 'node:fs';
import { build, defineConfig, minifySync } from 'vite';

const { dependencies, peerDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
/** Optional packages that Nest imports only for transports that Belay does not use, and ws only if they are there. */
const UNUSED = /^(?:@grpc\/|@nestjs\/websockets|amqp|ioredis|kafkajs|mqtt|bufferutil|utf-8-validate)/;
/** These, with all that they import, are loaded by every everyday command, and would otherwise be some twenty chunks. */
const EVERYDAY = /dist\/apps\/cli\/src\/(?:program|client\/servers|output\/(?:report-failure|prompt-card))\.js$/;
/** Large libraries that would otherwise share a chunk with Belay's own code, and so not be minified. */
const LIBRARIES = Object.entries({
  nest: '@nestjs/common|@nestjs/core|rxjs',
  yaml: 'yaml',
  unbash: 'unbash',
  metrics: 'prom-client',
  acp: '@agentclientprotocol/sdk',
  diff: 'diff',
}).map(([name, packages]) => ({ name, test: new RegExp(`node_modules/(?:${packages})/`) }));

/** Belay's own code stays readable, for its stack traces. */
const minifyLibraries = {
  name: 'minify-libraries',
  generateBundle(_options, bundle) {
    for (const chunk of Object.values(bundle)) {
      if (chunk.type !== 'chunk' || !chunk.moduleIds.every((id) => id.includes('/node_modules/'))) continue;
      // Nest tells its providers apart by their classes' names.
      const options = { compress: false, mangle: { toplevel: true, keepNames: true } };
      chunk.code = minifySync(chunk.fileName, chunk.code, options).code;
    }
  },
};

/** Parts of libraries that Belay never reaches, and that the bundler cannot prove unused. */
const dropUnreached = {
  name: 'drop-unreached',
  load(id) {
    // Express's body parser refuses any JSON that is not Unicode.
    if (id.includes('/iconv-lite/encodings/tables/')) return '[]';
    // No route takes an upload, and no field is a telephone number.
    if (id.endsWith('/multer/index.js') && !id.includes('@nestjs')) return 'export default undefined;';
    return id.includes('/libphonenumber-js/') ? 'export let parsePhoneNumber;' : undefined;
  },
  // Naming these two classes loads all of Node's `fetch`, and Nest does so for a logger that Belay replaces.
  transform: (code, id) =>
    id.endsWith('/redact.util.js') ? code.replace(/^ +(?:Headers|FormData),$/gm, '') : undefined,
};

/** Programs of their own, each one CommonJS file that shares no chunk. So they start soonest, and load nothing later. */
const PROGRAMS = { 'sandbox-entry': 'sandbox/entry.js', keeper: 'keeper/main.js' };
const smallPrograms = {
  name: 'small-programs',
  async writeBundle() {
    for (const [name, source] of Object.entries(PROGRAMS)) {
      const output = { format: 'cjs', comments: false, entryFileNames: `${name}.cjs` };
      const options = { outDir: 'dist/bin', emptyOutDir: false, target: 'node20', rolldownOptions: { output } };
      const ssr = `dist/apps/runner/src/${source}`;
      await build({ configFile: false, logLevel: 'warn', publicDir: false, build: { ssr, ...options } });
    }
  },
};

const LOADER = 'dist/apps/cli/src/chunk-loader.js';

/**
 * Node 20 can keep bytecode only for scripts, so the chunks are CommonJS. Each input gets a `NAME.js` that runs it
 * through the loader, and its statements go into an async function, since CommonJS has no top-level `await`.
 */
const throughLoader = {
  name: 'through-loader',
  transform(code, id) {
    if (!this.getModuleInfo(id)?.isEntry) return undefined;
    const importsEnd = this.parse(code).body.findLast(({ type }) => type === 'ImportDeclaration').end;
    return `${code.slice(0, importsEnd).replace(/^#!.*/, '')}\nvoid (async () => {${code.slice(importsEnd)}\n})();`;
  },
  generateBundle(_options, bundle) {
    rmSync('dist/cache', { recursive: true, force: true });
    const loader = readFileSync(LOADER, 'utf8');
    for (const { isEntry, name, fileName } of Object.values(bundle)) {
      if (!isEntry) continue;
      const source = `#!/usr/bin/env node\n${loader}\nload('./${fileName}');\n`;
      this.emitFile({ type: 'asset', fileName: `${name}.js`, source });
    }
  },
};

// Node takes a millisecond to find and load each module, and a server has 1,700. So the compiler's output is bundled
// with every library but the package's `dependencies`, in chunks that each command loads as it needs them.
export default defineConfig({
  logLevel: 'warn',
  publicDir: false,
  plugins: [throughLoader, minifyLibraries, dropUnreached, smallPrograms],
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
        'reader-worker': 'dist/libs/config/src/aside/reader-worker.js',
        'acp-client': 'dist/libs/agents/src/acp/client/main.js',
      },
      external: UNUSED,
      // So that importing one name from the terminal library's index does not load the emulator too.
      treeshake: { moduleSideEffects: [{ test: /dist\/libs\/terminal\//, sideEffects: false }] },
      output: {
        keepNames: true,
        comments: false,
        format: 'cjs',
        strict: true,
        dynamicImportInCjs: false,
        entryFileNames: '[name]-[hash].cjs',
        chunkFileNames: '[name]-[hash].cjs',
        codeSplitting: { groups: [{ name: 'everyday', test: EVERYDAY }, ...LIBRARIES] },
      },
    },
  },
});
