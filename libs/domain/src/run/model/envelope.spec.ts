import { decodeEvent, encodeEvent, EVENT_VERSION, upgraded } from './envelope.js';

const stored = (v) => ({ runId: 'run00001', seq: 4, id: 'id', type: 'Old', v, at: '', data: { count: 1 } });
const STEPS = [({ data }) => ({ type: 'Renamed', data }), ({ type, data }) => ({ type, data: { total: data.count } })];

it('reads back what it wrote', () => {
  const event = { type: 'RunEnded', data: { reason: 'completed' } };
  const body = encodeEvent(event, { runId: 'run00001', seq: 1, id: 'id', at: 0 });
  expect(decodeEvent({ body, hash: 'hash' })).toMatchObject({
    ...event,
    v: EVENT_VERSION,
    at: '1970-01-01T00:00:00.000Z',
    hash: 'hash',
  });
});

it('takes an old event through each step from its own version on', () => {
  expect(upgraded(stored(1), STEPS)).toEqual({ ...stored(3), type: 'Renamed', data: { total: 1 } });
  expect(upgraded(stored(2), STEPS)).toEqual({ ...stored(3), data: { total: 1 } });
});

it('refuses an event of a version that it does not know', () => {
  const body = JSON.stringify(stored(EVENT_VERSION + 1));
  expect(() => decodeEvent({ body, hash: '' })).toThrow(expect.objectContaining({ code: 'journal_too_new' }));
});
