// Compiles the sources that tsconfig.json includes into dist/, file by file. It checks no types: `npm run typecheck` does.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { transform } from '@swc/core';
import { BUILT, main, ROOT, sourceTree } from './set-up.js';
import { SWC_OPTIONS } from './swc-options.js';

// Required, because an `import` of this large CommonJS file would first scan it for its exports.
const ts = createRequire(import.meta.url)('typescript');

const DIST = join(ROOT, 'dist');
/** Not the web app, which Vite builds straight from its sources. */
const SOURCE = /^(?!apps\/web\/)\w+\/[^/]+\/src\/.+(?<!\.spec|\.d)\.ts$/;
const DECORATOR = /^\s*@[A-Z]|\(@[A-Z]/m;
const { compilerOptions } = ts.readConfigFile(join(ROOT, 'tsconfig.json'), ts.sys.readFile).config;

/**
 * swc is much faster than TypeScript, but gets decorator metadata wrong: a readonly array becomes Object, and
 * Express's Request becomes the global of that name.
 */
async function toJavaScript(text, fileName) {
  if (!DECORATOR.test(text)) return (await transform(text, { ...SWC_OPTIONS, filename: fileName })).code;
  const options = { ...compilerOptions, module: 'esnext', moduleResolution: 'bundler' };
  const { outputText, diagnostics } = ts.transpileModule(text, {
    fileName,
    compilerOptions: options,
    reportDiagnostics: true,
  });
  if (diagnostics.length > 0) throw new Error(ts.formatDiagnostics(diagnostics, ts.createCompilerHost({})));
  return outputText;
}

async function compile(source) {
  const code = await toJavaScript(readFileSync(join(ROOT, source), 'utf8'), source);
  const target = join(DIST, source.replace(/\.ts$/, '.js'));
  mkdirSync(dirname(target), { recursive: true });
  writeFileSync(target, code);
}

await main(async () => {
  for (const stale of [BUILT, join(DIST, 'apps'), join(DIST, 'libs')]) rmSync(stale, { recursive: true, force: true });
  await Promise.all(
    sourceTree()
      .filter((file) => SOURCE.test(file))
      .map(compile),
  );
});
