import { execFileSync } from 'node:child_process';

// Nest shows by the metadata API that it adds to Reflect.
const heavyModulesOf = (entry) => {
  const script = `
    await import('${new URL(`../../../dist/apps/runner/src/${entry}`, import.meta.url).href}');
    const native = process.report.getReport().sharedObjects.join();
    console.log(JSON.stringify({ nest: 'getMetadata' in Reflect, koffi: /koffi/.test(native), pty: /pty\\.node/.test(native) }));`;
  return JSON.parse(execFileSync(process.execPath, ['--input-type=module', '-e', script], { encoding: 'utf8' }));
};

it('loads neither Nest nor a native module, unlike the main entry', () => {
  expect(heavyModulesOf('offline.js')).toEqual({ nest: false, koffi: false, pty: false });
  expect(heavyModulesOf('index.js')).toEqual({ nest: true, koffi: true, pty: true });
});
