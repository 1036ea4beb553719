import { periodEdge } from './times.js';

const now = new Date(2030, 2, 1, 12);

it.each([
  ['start', '2030-01-31', new Date(2030, 0, 31)],
  ['end', '2030-01-31', new Date(2030, 1, 1)],
  ['start', 'Yesterday', new Date(2030, 1, 28)],
  ['end', 'yesterday', new Date(2030, 2, 1)],
  ['start', '9:30', new Date(2030, 2, 1, 9, 30)],
  ['end', '2030-01-31 09:30:00z', new Date('2030-01-31T09:30:00Z')],
  ['start', '2h', new Date(2030, 2, 1, 10)],
])("takes a period's %s from %j", (edge, text, time) => {
  expect(periodEdge(edge, now)(text)).toBe(time.getTime());
});

it.each(['', '2030-02-31', '2030-13-01', '25:00', '1/2/2030', '24', '-1h'])('refuses %j', (text) => {
  expect(() => periodEdge('start', now)(text)).toThrow('It must be a date');
});
