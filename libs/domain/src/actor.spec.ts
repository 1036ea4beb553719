import { actorInWords, isSamePerson } from './actor.js';

const actor = (name, more = {}) => ({ name, role: 'operator', connection: `${Math.random()}`, ...more });
const unix = (name, uid = 1000) => ({ unixUser: { uid, name } });
const account = (subject, issuer = 'https://id.test') => ({ account: { issuer, subject } });
const notice = (webhook) => actor(`notice:${webhook}`, { notice: { id: 'msg_1', webhook, by: 'button' } });

it.each([
  ['one token on two connections', actor('ann'), actor('ann'), true],
  ['a token and a sign-in of one name', actor('ann@x.test'), actor('Ann@X.test', account('1')), true],
  ['an account that changed its name', actor('ann', account('1')), actor('anna', account('1')), true],
  ['the owner with and without sudo', actor('owner', unix('ann')), actor('owner', unix('root', 0)), true],
  ["the owner and a token named after the owner's Unix user", actor('owner', unix('ann')), actor('ann'), true],
  ['a notice and anyone', notice('phone'), actor('ann'), true],
  ['two notices', notice('phone'), notice('team'), true],
  ['two tokens', actor('ann'), actor('bob'), false],
  ['two tokens behind one proxy', actor('ann', unix('www-data')), actor('bob', unix('www-data')), false],
  ['the owner and a named token', actor('owner', unix('ann')), actor('bob', unix('ann')), false],
  ['two accounts', actor('ann', account('1')), actor('bob', account('2')), false],
  ['one subject at two providers', actor('ann', account('1')), actor('bob', account('1', 'https://b.test')), false],
])('tells whether %s are the same person', (_, one, other, expected) => {
  expect([isSamePerson(one, other), isSamePerson(other, one)]).toEqual([expected, expected]);
});

it("says who is behind the owner's token or a notice", () => {
  const actors = [actor('owner', unix('ann')), actor('owner', unix(null)), actor('bob', unix('www')), notice('phone')];
  expect(actors.map(actorInWords)).toEqual([
    'owner (Unix user ann)',
    'owner (Unix user 1000)',
    'bob',
    'notice:phone (a button of msg_1)',
  ]);
});
