// Writes the gateway's OpenAPI document from its controllers. With --check it only says whether that is fresh.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { format, resolveConfig } from 'prettier';
import { describeApi } from './openapi/document.js';
import { main, ROOT } from './set-up.js';

const FILE = join(ROOT, 'apps/gateway/openapi.json');

await main(async () => {
  const text = await format(JSON.stringify(await describeApi()), { ...(await resolveConfig(FILE)), filepath: FILE });
  if (!process.argv.includes('--check')) writeFileSync(FILE, text);
  else if (readFileSync(FILE, 'utf8') !== text) throw new Error(`${FILE} is stale. Run: npm run openapi`);
});
