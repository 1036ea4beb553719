import { REQUESTS_PER_SECOND_MAX } from '#domain/limits';
import { Door } from './door.js';

const clock = { time: 0, now: () => clock.time };
const request = (token, headers = {}) => ({ headers: { authorization: `Bearer ${token}`, ...headers } });

it('refuses requests past the rate limit until the next second, and counts none without the token', () => {
  const door = new Door('right', clock);
  expect(() => door.admit(request('wrong'))).toThrow(expect.objectContaining({ code: 'unauthorized' }));
  for (let count = 0; count < REQUESTS_PER_SECOND_MAX; count++) door.admit(request('right'));
  expect(() => door.admit(request('right'))).toThrow(expect.objectContaining({ code: 'rate_limited' }));
  clock.time += 1000;
  expect(door.admit(request('right')).role).toBe('operator');
});

it('takes requests for one connection only by its secret, and not by the name that the journal shows', () => {
  const door = new Door('right', clock);
  const connectionOf = (secret) => door.admit(request('right', { 'belay-connection': secret })).connection;
  expect(connectionOf('mine')).toBe(connectionOf('mine'));
  expect(connectionOf(connectionOf('mine'))).not.toBe(connectionOf('mine'));
  expect(connectionOf(undefined)).not.toBe(connectionOf(undefined));
});
