// Fails if a source folder imports, directly or through others, a folder that imports it. Type imports count, and a
// subfolder is a folder of its own. dependency-cruiser's folder rule sees no cycle between a folder and its parent.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import ts from 'typescript';
import { main, ROOT } from './set-up.js';

/** For each folder, the folders that it imports, each with one import that shows it. */
function folderImports() {
  const roots = ['apps', 'libs'].flatMap((top) => readdirSync(top).map((name) => join(top, name, 'src')));
  const files = roots
    .filter(existsSync)
    .flatMap((root) => readdirSync(root, { recursive: true }).map((path) => join(root, path)))
    .filter((file) => /(?<!\.spec)\.tsx?$/.test(file));
  const imports = new Map(files.map((file) => [dirname(file), new Map()]));
  for (const file of files) {
    for (const { fileName } of ts.preProcessFile(readFileSync(file, 'utf8')).importedFiles) {
      const [, library, path = 'index'] = /^#(\w+)(?:\/(.+))?$/.exec(fileName) ?? [];
      if (!library && !fileName.startsWith('.')) continue;
      const folder = dirname(library ? join('libs', library, 'src', path) : join(dirname(file), fileName));
      if (folder !== dirname(file)) imports.get(dirname(file)).set(folder, `${file} imports ${fileName}`);
    }
  }
  return imports;
}

/** The imports along the shortest way from a folder back to itself. */
function cycleThrough(start, imports) {
  const ways = new Map([[start, []]]);
  for (const [folder, way] of ways) {
    for (const [next, step] of imports.get(folder) ?? []) {
      if (next === start) return [...way, step];
      if (!ways.has(next)) ways.set(next, [...way, step]);
    }
  }
  return [];
}

await main(() => {
  process.chdir(ROOT);
  const imports = folderImports();
  const cycles = [...imports.keys()].map((folder) => cycleThrough(folder, imports).sort().join('\n  '));
  const distinct = [...new Set(cycles)].filter(Boolean);
  if (distinct.length > 0) throw new Error(`These folders import each other:\n\n  ${distinct.join('\n\n  ')}`);
  console.log(`No cycle among ${imports.size} folders.`);
});
