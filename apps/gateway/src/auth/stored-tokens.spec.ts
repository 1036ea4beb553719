import { readFileSync } from 'node:fs';
import { readTokens, writeTokens } from './stored-tokens.js';

const TEXT = readFileSync(new URL('../../../../test/fixtures/tokens/expiring.json', import.meta.url), 'utf8');

it('reads and writes back a file with an expiring token and a signed-in person', () => {
  const stored = readTokens(TEXT, 0);
  expect(stored).toMatchObject({
    tokens: [{ name: 'ci' }, { name: 'grace', expiresAt: '2030-01-31T00:00:00.000Z' }],
    sessions: [{ person: { name: 'ada@example.com', groups: ['platform'] } }],
  });
  expect(JSON.parse(writeTokens(stored))).toEqual(JSON.parse(TEXT));
});
