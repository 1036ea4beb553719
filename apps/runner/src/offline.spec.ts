import { execFileSync } from 'node:child_process';

const heavyModulesOf = (entry) => {
  const script = `
    import { createRequire } from 'node:module';
    await import('${new URL(`../../../dist/apps/runner/src/${entry}`, import.meta.url).href}');
    const files = [...Object.keys(createRequire(import.meta.url).cache), ...process.report.getReport().sharedObjects];
    console.log(JSON.stringify(['@nestjs', 'koffi', 'node-pty'].filter((name) => files.some((file) => file.includes(name)))));`;
  return JSON.parse(execFileSync(process.execPath, ['--input-type=module', '-e', script], { encoding: 'utf8' }));
};

it('loads neither Nest nor a native module, as the main entry does', () => {
  expect(heavyModulesOf('offline.js')).toEqual([]);
  expect(heavyModulesOf('index.js')).toEqual(['@nestjs', 'koffi', 'node-pty']);
});
