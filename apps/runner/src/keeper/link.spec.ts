import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Link } from './link.js';

it('starts a keeper with a Node that finds its libraries by LD_LIBRARY_PATH', () => {
  const folder = mkdtempSync(join(tmpdir(), 'belay-link-'));
  const [{ execPath, env }, node] = [process, join(folder, 'node')];
  writeFileSync(node, `#!/bin/sh\n[ "$LD_LIBRARY_PATH" = ${folder} ] && exec ${execPath} "$@"`, { mode: 0o755 });
  Object.assign(process, { execPath: node, env: { ...env, LD_LIBRARY_PATH: folder } });
  let link;
  try {
    link = Link.toNewKeeper(join(folder, 'socket'), 1000, { exited() {}, lost() {} });
    const program = { file: '/bin/true', argv: ['true'], variables: [], cwd: '/', terminal: '/dev/null' };
    link.request({ type: 'spawn', name: 'child', ...program });
    expect(link.reply()).toBeGreaterThan(0);
  } finally {
    Object.assign(process, { execPath, env });
    link?.close();
    rmSync(folder, { recursive: true });
  }
});
