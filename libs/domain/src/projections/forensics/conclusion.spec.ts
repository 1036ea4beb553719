import { awaitsResolution } from './conclusion.js';

it.each([
  [null, null, false],
  [{ verdict: 'written' }, null, false],
  [{ verdict: 'not_written' }, null, false],
  [{ verdict: 'partial' }, null, true],
  [{ verdict: 'unknown' }, null, true],
  [{ verdict: 'unknown' }, { as: 'written' }, false],
])('with the finding %j and the resolution %j, asks an operator to resolve it: %s', (finding, resolution, awaits) => {
  expect(awaitsResolution({ finding, resolution })).toBe(awaits);
});
