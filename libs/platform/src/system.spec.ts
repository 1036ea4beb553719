import { jest } from '@jest/globals';
import { systemClock } from './system.js';

const DAY_MS = 24 * 3600 * 1000;

beforeEach(() => void jest.useFakeTimers());
afterEach(() => void jest.useRealTimers());

it("waits out a deadline that is too long for one of Node's timers", () => {
  const action = jest.fn();
  systemClock.after(60 * DAY_MS, action);
  jest.advanceTimersByTime(60 * DAY_MS - 1);
  expect(action).not.toHaveBeenCalled();
  jest.advanceTimersByTime(1);
  expect(action).toHaveBeenCalledTimes(1);
});

it('cancels such a deadline in a later step too', () => {
  const action = jest.fn();
  const cancel = systemClock.after(60 * DAY_MS, action);
  jest.advanceTimersByTime(30 * DAY_MS);
  cancel();
  jest.advanceTimersByTime(60 * DAY_MS);
  expect(action).not.toHaveBeenCalled();
});
