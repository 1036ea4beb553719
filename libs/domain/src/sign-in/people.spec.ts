import { personFrom, roleOf } from './people.js';

const ACCOUNT = { issuer: 'https://id.test', subject: '1' };
const RULES = { nameClaim: 'email', groupsClaim: 'groups', groups: { operator: ['ops'], viewer: ['staff'] } };
const person = (claims, rules) => personFrom(ACCOUNT, { email: 'ann@x.test', ...claims }, { ...RULES, ...rules });

it.each([
  [{ groups: ['staff', 'ops', 'chess'] }, {}, 'operator'],
  [{ groups: ['staff'] }, {}, 'viewer'],
  [{ groups: 'ops' }, {}, 'operator'],
  [{ realm_access: { roles: ['ops'] } }, { groupsClaim: 'realm_access.roles' }, 'operator'],
  [{ 'https://x.test/groups': ['staff'] }, { groupsClaim: 'https://x.test/groups' }, 'viewer'],
])('gives %j its highest role', (claims, rules, role) => {
  const { groups } = person(claims, rules);
  expect(roleOf({ groups }, RULES)).toBe(role);
  expect(groups).not.toContain('chess');
});

it.each([
  [{}, 'no claim "groups"'],
  [{ groups: null }, 'no claim "groups"'],
  [{ groups: [] }, 'in no group'],
  [{ groups: ['OPS', 'ops-interns'] }, 'in no group'],
  [{ groups: 'devops' }, 'in no group'],
  [{ groups: ['ops'], email: undefined }, 'no claim "email"'],
  [{ groups: ['ops'], email_verified: false }, 'not verified'],
  [{ groups: ['ops'], email_verified: 'false' }, 'not verified'],
  ...['Owner', 'owner ', 'notice:phone', 'ann\u202e', 'a\nb', 'a'.repeat(65)].map((email) => [
    { groups: ['ops'], email },
    'cannot be a name',
  ]),
])('turns away %j', (claims, why) => expect(() => person(claims)).toThrow(why));
