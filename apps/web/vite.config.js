import { defaultClientConditions, defineConfig } from 'vite';

export default defineConfig({
  logLevel: 'warn',
  resolve: { conditions: ['belay-source', ...defaultClientConditions] },
  // One script, so that no page needs the server in order to say that the server is gone.
  build: { outDir: '../../dist/web', emptyOutDir: true, chunkSizeWarningLimit: 1000 },
});
