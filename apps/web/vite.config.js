import { defaultClientConditions, defineConfig } from 'vite';

// One script, so that no page needs the server in order to say that the server is gone.
const app = { build: { outDir: '../../dist/web', emptyOutDir: true, chunkSizeWarningLimit: 1000 } };

// The parts that `belay replay --html` puts into one file.
const replayPage = {
  publicDir: 'src/replay-page/public',
  build: {
    outDir: '../../dist/replay-page',
    emptyOutDir: true,
    lib: {
      entry: 'src/replay-page/page.ts',
      formats: ['iife'],
      name: 'replay',
      fileName: () => 'page.js',
      cssFileName: 'page',
    },
  },
};

export default defineConfig(({ mode }) => ({
  logLevel: 'warn',
  resolve: { conditions: ['belay-source', ...defaultClientConditions] },
  ...(mode === 'replay-page' ? replayPage : app),
}));
