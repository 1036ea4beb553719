import 'reflect-metadata';
import { validateSync } from 'class-validator';
import fc from 'fast-check';
import { AnswerBody, CommandToRun } from '../api/http.js';
import { isSurelyValid } from './quick-check.js';
import { WriteOrder } from '../messages/runner.js';
import { FactsReport } from '../messages/supervisor.js';

const order = { runId: 'run00001', agentId: 'a', hosting: 'h', process: 1, epoch: 1, deliveryId: 'd', seq: 1 };
const odd = fc.constantFrom(undefined, null, 0, 1, -1, 1.5, '', 'allow', 'run00002', true, [], [{}], [1], ['a'], {});

it.each([
  [WriteOrder, { ...order, ledger: {}, turn: 1, input: {} }],
  [FactsReport, { runId: 'run00001', hosting: 'h', epoch: 0, first: 1, facts: [{}] }],
  [AnswerBody, { decision: 'allow', text: undefined }],
  [CommandToRun, { argv: ['ls'], name: 'a', labels: ['gpu'] }],
])('agrees with the library on every change to a valid %p', (shape, valid) => {
  expect(isSurelyValid(shape, valid)).toBe(true);
  const changes = fc.dictionary(fc.constantFrom(...Object.keys(valid), 'stray'), odd, { maxKeys: 2 });
  fc.assert(
    fc.property(changes, (change) => {
      const value = { ...valid, ...change };
      const errors = validateSync(Object.assign(new shape(), value), { whitelist: true, forbidNonWhitelisted: true });
      expect(isSurelyValid(shape, value)).toBe(errors.length === 0);
    }),
    { seed: 1, numRuns: 500 },
  );
});
