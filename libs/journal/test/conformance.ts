import { chain, GENESIS_HASH, type ChainEnd, type Journal, type StreamHead } from '#journal';

export const EMPTY: ChainEnd = { seq: 0, hash: GENESIS_HASH };

/** Opens another handle on the same store each time it is called. */
export type Open = () => Journal | Promise<Journal>;

async function closedStreams(journal: Journal): Promise<StreamHead[]> {
  const heads = [];
  for await (const head of journal.closedStreams()) heads.push(head);
  return heads;
}

/** What every store must do. `createStore` makes an empty one for each test. */
export function describeJournal(name: string, createStore: () => Open | Promise<Open>): void {
  describe(`${name}, as a journal,`, () => {
    const events = chain(EMPTY, ['1', '2', '3', '4', '5']);
    const commit = (from: number, to = from) => ({ events: events.slice(from - 1, to) });
    const head = (stream: string, seq: number, closedAtSeq: number | null = null) => ({ stream, seq, closedAtSeq });
    let handles: Journal[];
    let open: () => Promise<Journal>;
    let journal: Journal;

    beforeEach(async () => {
      const openHandle = await createStore();
      handles = [];
      open = async () => {
        const handle = await openHandle();
        handles.push(handle);
        return handle;
      };
      journal = await open();
    });

    afterEach(() => Promise.all(handles.map((handle) => handle.close())));

    it('starts empty', async () => {
      expect(await journal.read('a', 1, 10)).toEqual([]);
      expect(await journal.openStreams()).toEqual([]);
      expect(await journal.findStreams('', 10)).toEqual([]);
    });

    it('reads any range in order, across commits and apart from other streams', async () => {
      await journal.append('a', commit(1, 2));
      await journal.append('ab', { events: chain(EMPTY, ['"other"']) });
      await journal.append('a', commit(3, 5));
      expect(await journal.read('a', 1, 10)).toEqual(events);
      expect(await journal.read('a', 2, 3)).toEqual(events.slice(1, 4));
      expect(await journal.read('a', 6, 10)).toEqual([]);
      expect(await journal.read('a', 1, 0)).toEqual([]);
    });

    it('keeps bodies byte for byte', async () => {
      const odd = chain(EMPTY, ['{ "b":1.0,\n"a":"\\u00e9" }', '"é e\u0301 🧗 \u2028"', `"${'x'.repeat(300_000)}"`]);
      await journal.append('a', { events: odd });
      expect(await journal.read('a', 1, 10)).toEqual(odd);
    });

    it('stores nothing of a commit that repeats, overlaps or skips', async () => {
      await journal.append('a', commit(1, 2));
      for (const late of [commit(1, 2), commit(2, 4), commit(4, 5)]) {
        expect(await journal.append('a', { ...late, closes: true })).toBe('conflict');
      }
      expect(await journal.append('b', commit(2))).toBe('conflict');
      expect(await journal.read('a', 1, 10)).toEqual(events.slice(0, 2));
      expect(await journal.findStreams('', 10)).toEqual([head('a', 2)]);
    });

    it.each([
      ['is empty', []],
      ['has a gap', events.filter(({ seq }) => seq !== 2)],
      ['starts at 0', chain({ ...EMPTY, seq: -1 }, ['0'])],
      ['holds text that has no bytes', chain(EMPTY, ['1', '"\ud83e"'])],
    ])('rejects a commit that %s, and only that one', async (_, malformed) => {
      const outcomes = await Promise.allSettled([
        journal.append('a', { events: malformed }),
        journal.append('b', commit(1)),
      ]);
      expect(outcomes.map(({ status }) => status)).toEqual(['rejected', 'fulfilled']);
      expect(await journal.findStreams('', 10)).toEqual([head('b', 1)]);
    });

    it('keeps exactly one whole commit of the writers that race for each place', async () => {
      const writers = [journal, journal, await open(), await open()];
      const won = [];
      for (let round = 0; round < 20; round++) {
        const last: ChainEnd = won.at(-1) ?? EMPTY;
        const bids = writers.map((writer, id) => ({ writer, events: chain(last, Array(id + 1).fill(`${id}`)) }));
        if (round % 2 === 1) bids.reverse();
        const outcomes = await Promise.all(bids.map(({ writer, events }) => writer.append('a', { events })));
        expect(outcomes.toSorted()).toEqual(['appended', 'conflict', 'conflict', 'conflict']);
        won.push(...bids[outcomes.indexOf('appended')].events);
      }
      expect(await journal.read('a', 1, 1000)).toEqual(won);
    });

    it('lists each stream once when writers race to begin it and others', async () => {
      const writers = [journal, await open(), await open()];
      const names = ['a', 'b', 'c', 'd'];
      const bids = writers.flatMap((writer, id) =>
        [...names, `own${id}`].map((name) => writer.append(name, commit(1))),
      );
      expect((await Promise.all(bids)).filter((outcome) => outcome === 'appended')).toHaveLength(7);
      const listed = await journal.openStreams();
      expect(listed.map(({ stream }) => stream).toSorted()).toEqual([...names, 'own0', 'own1', 'own2']);
      expect(await journal.findStreams('', 99)).toEqual(listed.toReversed());
    });

    it('shows another handle each append as soon as it is acknowledged', async () => {
      const reader = await open();
      for (const seq of [1, 2, 3, 4, 5]) {
        await journal.append('a', { ...commit(seq), closes: seq === 5 });
        expect(await reader.openStreams()).toEqual(seq === 5 ? [] : [head('a', seq)]);
      }
    });

    it('reads from any event of a stream whose commits lie between those of another', async () => {
      const long = chain(
        EMPTY,
        Array.from({ length: 30 }, (_, index) => `${index}`),
      );
      for (let at = 0; at < long.length; at += 3) {
        for (const stream of ['a', 'b']) await journal.append(stream, { events: long.slice(at, at + 3) });
      }
      for (let turn = 0; turn < 32; turn++) {
        const at = (turn * 13) % 32;
        expect(await journal.read('b', at + 1, 4)).toEqual(long.slice(at, at + 4));
      }
    });

    it('does not let a conflict fail the appends beside it', async () => {
      const outcomes = await Promise.all([1, 3, 1].map((seq, index) => journal.append(`s${index}`, commit(seq))));
      expect(outcomes).toEqual(['appended', 'conflict', 'appended']);
    });

    it('never shows a reader part of a commit', async () => {
      const reader = await open();
      const appended = journal.append('a', commit(1, 5));
      const seen = await Promise.all([reader.read('a', 1, 10), appended.then(() => reader.read('a', 1, 10))]);
      expect([0, 5]).toContain(seen[0].length);
      expect(seen[1]).toEqual(events);
    });

    it('lists open streams oldest first, whichever was written last', async () => {
      for (const stream of ['c', 'a', 'd', 'b']) await journal.append(stream, commit(1));
      await journal.append('c', commit(2, 3));
      await journal.append('d', { ...commit(2), closes: true });
      expect(await journal.openStreams()).toEqual([head('c', 3), head('a', 1), head('b', 1)]);
    });

    it('takes appends to a closed stream, which stays closed where it was', async () => {
      await journal.append('a', { ...commit(1, 2), closes: true });
      expect(await journal.append('a', commit(3))).toBe('appended');
      expect(await journal.append('a', { ...commit(4), closes: true })).toBe('appended');
      expect(await journal.openStreams()).toEqual([]);
      expect(await journal.findStreams('a', 1)).toEqual([head('a', 4, 2)]);
    });

    it('lists closed streams oldest first, whichever was closed last', async () => {
      for (const stream of ['c', 'a', 'd', 'b']) await journal.append(stream, commit(1));
      for (const stream of ['b', 'c', 'd']) await journal.append(stream, { ...commit(2), closes: true });
      await journal.append('d', commit(3));
      expect(await closedStreams(journal)).toEqual([head('c', 2, 2), head('d', 3, 2), head('b', 2, 2)]);
    });

    it('removes a closed stream whole, for every handle, and no other', async () => {
      const other = await open();
      await journal.append('a', commit(1));
      await journal.append('a', { ...commit(2, 3), closes: true });
      await journal.append('ab', { ...commit(1), closes: true });
      await journal.append('b', commit(1));
      expect(await other.findStreams('', 10)).toHaveLength(3);
      expect([await other.remove('a'), await journal.remove('a')]).toEqual(['removed', 'unknown']);
      expect([await other.remove('b'), await other.remove('c')]).toEqual(['open', 'unknown']);
      for (const handle of [journal, other, await open()]) {
        expect(await handle.append('a', commit(4))).toBe('conflict');
        expect(await handle.read('a', 1, 10)).toEqual([]);
        expect(await handle.read('b', 1, 10)).toEqual(events.slice(0, 1));
        expect(await handle.findStreams('', 10)).toEqual([head('b', 1), head('ab', 1, 1)]);
        expect(await closedStreams(handle)).toEqual([head('ab', 1, 1)]);
      }
    });

    it('lists every closed stream once while they are being removed', async () => {
      const names = Array.from({ length: 12 }, (_, index) => `s${(index * 7) % 12}`);
      for (const name of names) await journal.append(name, { ...commit(1), closes: true });
      const removed = [];
      for await (const { stream } of journal.closedStreams()) removed.push([stream, await journal.remove(stream)]);
      expect(removed).toEqual(names.map((name) => [name, 'removed']));
      expect(await journal.findStreams('', 10)).toEqual([]);
    });

    it('finds the newest streams with a prefix, newest first', async () => {
      for (const stream of ['run-b', 'run-c', 'other', 'run-a']) await journal.append(stream, commit(1));
      await journal.append('run-b', commit(2));
      expect(await journal.findStreams('run-', 2)).toEqual([head('run-a', 1), head('run-c', 1)]);
      expect(await journal.findStreams('run-b', 2)).toEqual([head('run-b', 2)]);
      expect(await journal.findStreams('', 2)).toEqual([head('run-a', 1), head('other', 1)]);
    });

    it('takes every character of a prefix literally', async () => {
      const prefixes = ['a%', 'a_', 'a*', 'a?', 'a[b]', 'a\\', "a'", 'a.', 'a>', 'ab', 'AB', 'aé'];
      for (const prefix of prefixes) await journal.append(`${prefix}🧗`, commit(1));
      for (const prefix of prefixes) expect(await journal.findStreams(prefix, 99)).toEqual([head(`${prefix}🧗`, 1)]);
    });

    it('is the same after reopening', async () => {
      await journal.append('a', commit(1, 2));
      await journal.append('b', { ...commit(1), closes: true });
      await journal.close();
      const reopened = await open();
      expect(await reopened.findStreams('', 10)).toEqual([head('b', 1, 1), head('a', 2)]);
      expect(await reopened.append('a', commit(2))).toBe('conflict');
      expect(await reopened.append('a', commit(3, 5))).toBe('appended');
      expect(await reopened.read('a', 1, 10)).toEqual(events);
    });

    it('finishes a waiting append when it is closed, and rejects everything afterwards', async () => {
      const waiting = journal.append('a', commit(1));
      await journal.close();
      expect(await waiting).toBe('appended');
      await expect(journal.append('a', commit(2))).rejects.toThrow(/closed/);
      await expect(journal.read('a', 1, 1)).rejects.toThrow(/closed/);
      await expect(journal.openStreams()).rejects.toThrow(/closed/);
      await expect(closedStreams(journal)).rejects.toThrow(/closed/);
      await expect(journal.remove('a')).rejects.toThrow(/closed/);
      await expect(journal.findStreams('', 1)).rejects.toThrow(/closed/);
      expect(await (await open()).read('a', 1, 10)).toEqual(events.slice(0, 1));
    });
  });
}
