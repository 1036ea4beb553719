import { jetstreamManager } from '@nats-io/jetstream';
import { connect } from '@nats-io/transport-node';
import { jsonEvent, KurrentDBClient } from '@kurrent/kurrentdb-client';
import { inspectJournal, openJournal, openJournalReader } from '#journal/open';
import { useInstallation } from '../support/belay.js';
import { startJetStream } from '../support/jetstream.js';
import { KurrentStandIn } from '../support/kurrent-stand-in.js';

const user = useInstallation();

async function expectRefused(url: string): Promise<void> {
  for (const open of [openJournal, openJournalReader, inspectJournal])
    await expect(open(url)).rejects.toMatchObject({
      code: 'journal_too_new',
      message: expect.stringMatching(/Upgrade Belay/),
    });
}

test('a newer journal in JetStream is refused by the store, by the services that read it, and by a backup', async () => {
  const nats = await startJetStream();
  const connection = await connect({ servers: nats.url });
  try {
    const { streams } = await jetstreamManager(connection);
    await streams.add({ name: 'BELAY', subjects: ['belay-journal.BELAY.>'], metadata: { belay_journal_format: '2' } });
    await expectRefused(nats.url);
    const env = { ...user.env, BELAY_NATS: nats.url, BELAY_JOURNAL: 'jetstream' };
    const commands = [['supervisor'], ['projector'], ['backup', 'file']];
    for (const { code, stderr } of await Promise.all(commands.map((args) => user.belay(args, { env }))))
      expect([code, stderr]).toEqual([1, expect.stringMatching(/journal_too_new: .*format 2.*only format 1/)]);
    expect((await streams.info('BELAY')).state.messages).toBe(0);
  } finally {
    await connection.close();
    await nats.stop();
  }
});

test("a newer journal in KurrentDB's stand-in is refused", async () => {
  const standIn = await new KurrentStandIn().start();
  const client = KurrentDBClient.connectionString(standIn.url);
  try {
    await client.appendToStream('belay.catalogue', jsonEvent({ type: 'belay-catalogue-2', data: {} }));
    await expectRefused(standIn.url);
  } finally {
    await client.dispose();
    standIn.stop();
  }
});
