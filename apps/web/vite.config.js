import { defaultClientConditions, defineConfig } from 'vite';

// One large script, not chunks loaded on demand, so that every page can still report that the server is down.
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
