import { decodeEvent, encodeEvent, EVENT_VERSIONS, upgraded } from './envelope.js';

const stored = (v) => ({ runId: 'run00001', seq: 4, id: 'id', type: 'Old', v, at: '', data: { count: 1 } });
const STEPS = [({ data }) => ({ type: 'Renamed', data }), ({ type, data }) => ({ type, data: { total: data.count } })];

it('reads back what it wrote', () => {
  const event = { type: 'RunEnded', data: { reason: 'completed' } };
  const body = encodeEvent(event, { runId: 'run00001', seq: 1, id: 'id', at: 0 });
  expect(decodeEvent({ body, hash: 'hash' })).toMatchObject({
    ...event,
    v: EVENT_VERSIONS.RunEnded,
    at: '1970-01-01T00:00:00.000Z',
    hash: 'hash',
  });
});

it('takes an old event through each step from its own version on', () => {
  expect(upgraded(stored(1), STEPS)).toEqual({ ...stored(3), type: 'Renamed', data: { total: 1 } });
  expect(upgraded(stored(2), STEPS)).toEqual({ ...stored(3), data: { total: 1 } });
});

it('refuses an event of a version that it does not know', () => {
  const body = JSON.stringify({ ...stored(EVENT_VERSIONS.RunEnded + 1), type: 'RunEnded' });
  expect(() => decodeEvent({ body, hash: '' })).toThrow(expect.objectContaining({ code: 'journal_too_new' }));
});

it('counts the steps of a type that began above version 1 from there', () => {
  expect(upgraded(stored(3), STEPS, 4)).toEqual({ ...stored(4), data: { total: 1 } });
});

it.each([
  ['Unheard', 1],
  ['Unheard', 2],
  ['constructor', 1],
  [undefined, undefined],
])('refuses an event of the unknown type %s with version %s', (type, v) => {
  expect(() => decodeEvent({ body: JSON.stringify({ ...stored(v), type }), hash: '' })).toThrow(
    expect.objectContaining({
      code: 'journal_too_new',
      message: 'Event 4 of run run00001 is of a type that this Belay does not know. Upgrade Belay to read that run.',
    }),
  );
});
