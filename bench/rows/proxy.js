import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { provideBubblewrap } from '../../scripts/bubblewrap.js';
import { quantile, withServer } from '../stage.js';
import { launcher } from './sandbox.js';

const PIECE = Buffer.alloc(4_000_000, 'x');
const PIECES = 250;
const REPEATS = 7;
const WAYS = { direct: '', tunnel: "--noproxy '' --proxytunnel", plain: "--noproxy ''" };

export async function* proxy() {
  provideBubblewrap();
  const site = createServer((_, reply) => {
    reply.writeHead(200, { 'content-length': PIECE.length * PIECES });
    Readable.from(Array(PIECES).fill(PIECE)).pipe(reply);
  });
  await once(site.listen(0, '127.0.0.1'), 'listening');
  const host = `127.0.0.1:${site.address().port}`;
  const rates = { direct: [], tunnel: [], plain: [] };
  await withServer({}, async (server) => {
    const { cwd, launch } = launcher(server, { rules: [{ name: 'site', match: { hosts: [host] }, action: 'allow' }] });
    for (let repeat = 0; repeat < REPEATS; repeat++) {
      for (const [way, flags] of Object.entries(WAYS)) {
        const download = `curl -s ${flags} -o /dev/null -w '%{size_download} %{speed_download}' ${host} > ${way}`;
        await server.ended(await launch(download, way !== 'direct'));
        const [bytes, perSecond] = readFileSync(join(cwd, way), 'utf8').split(' ').map(Number);
        if (bytes !== PIECE.length * PIECES) throw new Error(`The ${way} download ended after ${bytes} bytes.`);
        rates[way].push(perSecond / 1e6);
      }
    }
  }).finally(() => site.close());

  const row = (measure, way) => ({
    measure,
    unit: 'MB/s',
    value: quantile(rates[way], 0.5),
    baseline: ['direct and unconfined', quantile(rates.direct, 0.5)],
    atLeastTimes: 0.5,
  });
  yield row("A download through a sandbox's proxy, tunnelled", 'tunnel');
  yield row('The same as plain HTTP', 'plain');
}
