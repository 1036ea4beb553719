import { isCutShort } from '../../redaction/cut-short.js';
import { Redactor } from '../../redaction/redactor.js';
import { showQuestion } from '../../redaction/show-question.js';
import { asking } from '../../../test/policy.js';
import { mayBeShortened, offeredAnswers, readingRefusal } from './answerable.js';

function shown(...question) {
  const journaled = showQuestion(asking(...question), new Redactor([]));
  return { ...journaled, cut: isCutShort(journaled) };
}
const calling = (args) => shown('mcp', 'tool', { toolCall: { name: 'tool', arguments: args } });
const refusals = (reading) => ['allow', 'type', 'deny'].map((answer) => readingRefusal(answer, reading));

it('takes any answer to a request that was seen whole, and before that only a denial', () => {
  const inFull = shown('command', 'ls');
  expect(refusals({ inFull, wasSeenWhole: true })).toEqual([undefined, undefined, undefined]);
  expect(refusals({ inFull, wasSeenWhole: false })).toEqual(['not_read', 'not_read', undefined]);
  expect(mayBeShortened(inFull)).toBe(false);
});

it.each([
  ['a long command', shown('command', 'x'.repeat(20_000))],
  ['a long argument', calling({ text: 'x'.repeat(2000) })],
  ['too many arguments', calling(Object.fromEntries(Array.from({ length: 33 }, (_, at) => [`a${at}`, 'x'])))],
])('takes only a denial of %s, if only what the journal holds of it can be had', (_, inFull) => {
  expect(refusals({ inFull, wasSeenWhole: true })).toEqual(['cut_short', 'cut_short', undefined]);
  expect(mayBeShortened(inFull)).toBe(true);
});

it('offers answers only while a prompt is pending', () => {
  const prompt = { decisions: ['deny'], takesText: true };
  expect(offeredAnswers({ ...prompt, status: 'pending' })).toEqual(['deny', 'type']);
  expect(offeredAnswers({ ...prompt, status: 'delivering' })).toEqual([]);
});
