import { jest } from '@jest/globals';
import { until } from '../../../../test/support/belay.js';
import { startJetStream } from '../../../../test/support/jetstream.js';
import { Cluster } from './cluster.js';
import { Lease } from './lease.js';

const log = { ...console, warn() {} };
let server, cluster, leases;

/** One process's lease. While it `isCutOff`, its writes fail. */
async function member() {
  const kv = await cluster.bucket('supervisors');
  const put = kv.put.bind(kv);
  const one = { isCutOff: false, revoked: jest.fn() };
  kv.put = (...args) => (one.isCutOff ? Promise.reject(new Error('cut off')) : put(...args));
  const lease = await Lease.take({ bucket: async () => kv }, 'supervisors', log, one.revoked);
  leases.push(lease);
  return Object.assign(one, { lease });
}

beforeEach(async () => {
  [server, leases] = [await startJetStream(), []];
  cluster = await Cluster.join({ url: server.url, prefix: 'belay' }, 'supervisor', log);
});
afterEach(async () => {
  await Promise.all(leases.map((lease) => lease.giveUp()));
  await cluster.close();
  await server.stop();
});

it('gives a name to one of those who race for it, and to the next at once when it is let go', async () => {
  const members = [await member(), await member(), await member()];
  const won = await Promise.all(members.map(({ lease }) => lease.acquire('run')));
  expect(won.filter(Boolean)).toHaveLength(1);

  const [second, third] = members.filter((_, index) => !won[index]);
  await members[won.indexOf(true)].lease.release('run');
  expect([await second.lease.acquire('run'), await third.lease.acquire('run')]).toEqual([true, false]);
  await second.lease.giveUp();
  await until('the third to take it', () => third.lease.acquire('run'), 2500);
});

it('takes a name from a silent holder only once that no longer trusts its lease, and tells it later', async () => {
  const [holder, rival] = [await member(), await member()];
  await holder.lease.acquire('run');
  holder.isCutOff = true;
  await until('the takeover', () => rival.lease.acquire('run'));
  expect(holder.lease.holds('run')).toBe(false);

  holder.isCutOff = false;
  await until('a new lease', () => holder.lease.acquire('other'));
  expect(holder.revoked).toHaveBeenCalledTimes(1);
  expect([await holder.lease.acquire('run'), rival.lease.holds('run')]).toEqual([false, true]);
});

it('expires nobody while nobody can renew', async () => {
  const [holder, rival] = [await member(), await member()];
  await holder.lease.acquire('run');
  const tried = [await rival.lease.acquire('run')];
  const rivalTriesUntil = (what, isSo) =>
    until(what, async () => tried.push(await rival.lease.acquire('run').catch(() => false)) && isSo());

  await server.nodes[0].kill();
  await rivalTriesUntil('the lease to be in doubt', () => !holder.lease.holds('run'));
  await server.nodes[0].restart();
  await rivalTriesUntil('the lease to be renewed', () => holder.lease.holds('run'));
  expect(tried).not.toContain(true);
  expect(holder.revoked).not.toHaveBeenCalled();
});
