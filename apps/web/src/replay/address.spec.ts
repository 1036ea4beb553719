import { formatAddress, parseAddress } from '../ui/moment-address.js';
import { addressOf, positionOf } from './address.js';

const agent = (id, more) => ({ id, recording: id, ...more });
const story = {
  steps: [
    { seq: 1, at: 0 },
    { seq: 4, at: 100, agent: agent('a/1') },
    { seq: 5, at: 900, agent: agent('a/1', { turnEnded: true }) },
    { seq: 6, at: 900, agent: agent('a/1') },
    { seq: 8, at: 950, agent: agent('b') },
    { seq: 9, at: 950 },
  ],
};
const moments = story.steps.map(({ at }, step) => ({ at, step })).toSpliced(2, 0, { at: 500, step: 1 });
const seek = (text) => positionOf(story, moments, parseAddress(text));

it('gives each moment an address that leads back to it', () => {
  const addresses = moments.map((moment) => formatAddress(addressOf(story, moment)));
  expect(addresses).toEqual(['1', '4', '4+400', '5', '6', '8', '9']);
  expect(addresses.map(seek)).toEqual([0, 1, 2, 3, 4, 5, 6]);
  expect(parseAddress(formatAddress({ seq: 4, agentId: 'a/1 %' })).agentId).toBe('a/1 %');
});

it('takes the moment before an address that has none of its own', () => {
  expect(['0', '3', '4+399', '4%2B9999', '7', '99', 'end', 'end/nobody'].map(seek)).toEqual([0, 0, 1, 2, 4, 6, 6, 6]);
});

it("finds an agent's last words before its exit cleared them", () => {
  expect(['end/a%2F1', 'end/b'].map(seek)).toEqual([3, 5]);
});

it.each(['', 'x', '-1', '4+', '4/%'])('takes %j for no address', (text) => expect(parseAddress(text)).toBeUndefined());
