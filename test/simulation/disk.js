import { seqOfDelivery } from '#domain/ids';
import { MemoryJournal } from '../../libs/journal/test/memory-journal.js';

/** A journal whose appends are slow or fail, and are sometimes stored even so. */
export class FaultyJournal {
  store = new MemoryJournal();
  #commitEnds = [];

  constructor(world) {
    this.world = world;
  }

  /** Loses the run's last commits, as a restored backup does. Returns the last event that is left. */
  cut(runId) {
    const { events } = this.store.streams.get(runId);
    events.length = this.world.chance.pick(this.#commitEnds);
    return events.length;
  }

  portFor(life) {
    const { world, store } = this;
    const later = (work) => new Promise((resolve) => life.after(world.chance.between(0, 2), () => resolve(work())));
    return {
      read: (...args) => later(() => store.read(...args)),
      findStreams: (...args) => later(() => store.findStreams(...args)),
      openStreams: () => later(() => store.openStreams()),
      append: (stream, commit) =>
        new Promise((resolve, reject) => {
          const fails = world.isDown('journal') || world.faulty('append');
          const lands = !fails || world.chance.odds(0.3);
          const delay = () =>
            world.faulty('slowDisk') ? world.chance.between(20, 13_000) : world.chance.between(0, 4);
          // On the world's time, since an append that is under way outlives its writer.
          world.time.after(delay(), async () => {
            const result = lands && (await store.append(stream, commit));
            if (result === 'appended') this.#commitEnds.push(commit.events.at(-1).seq);
            if (result === 'appended') world.witness.stored(commit.events);
            life.after(delay(), () => (fails ? reject(new Error('the disk failed')) : resolve(result)));
          });
        }),
    };
  }
}

/** The runner's ledgers. They outlive the runner, but a reboot loses what was not synced. */
export class FakeLedgers {
  #boot = 1;
  #ledgers = [];

  constructor(world) {
    this.world = world;
  }

  reboot() {
    this.#boot++;
    for (const ledger of this.#ledgers) ledger.entries.length = this.world.chance.between(0, ledger.entries.length);
  }

  portFor(life) {
    return {
      open: (_runId, earlier) => this.#open(life, earlier),
      read: (...args) => this.read(...args),
      lastSeen: () => this.lastSeen(),
      endOrphans: async () => undefined,
    };
  }

  #open(life, earlier) {
    const ledger = { id: earlier?.id ?? this.world.chance.token(8), entries: [] };
    this.#ledgers.push(ledger);
    const note = (entry) => {
      if (life.dead) return false;
      if (this.world.faulty('ledger')) return false;
      ledger.entries.push(entry);
      if (!entry.finding) this.world.witness.attempted(entry.deliveryId);
      return true;
    };
    const noteHead = (head) => life.dead || ledger.entries.push({ head });
    return { identity: { id: ledger.id, boot: `${this.#boot}` }, note, noteHead, noteProcess() {}, close() {} };
  }

  async read(_runId, deliveryId, ledgerId) {
    const entries = this.#ledgers.flatMap((ledger) =>
      ledger.entries.filter((entry) => entry.deliveryId === deliveryId),
    );
    return { entries, identity: { id: ledgerId, boot: `${this.#boot}` } };
  }

  async lastSeen() {
    const entries = this.#ledgers.flatMap((ledger) => ledger.entries);
    const deliverySeq = Math.max(0, ...entries.map(({ deliveryId = '' }) => seqOfDelivery(deliveryId)));
    return { head: entries.findLast(({ head }) => head)?.head, deliverySeq };
  }
}
