import { type Account, ACTOR_NAME_CHARS_MAX, NOTICE_NAME_PREFIX, OWNER, type Role } from '../actor.js';
import { displayLine } from '../redaction/display.js';
import { Refusal } from '../refusals.js';

/** How the claims of an OpenID provider become a name and a role. */
export interface ClaimRules {
  readonly nameClaim: string;
  readonly groupsClaim: string;
  /** The groups whose members have each role. */
  readonly groups: Readonly<Record<Role, readonly string[]>>;
}

/** Someone who has signed in. */
export interface Person {
  readonly name: string;
  readonly account: Account;
  /** Only those that gave a role. */
  readonly groups: readonly string[];
}

type Claims = Readonly<Record<string, unknown>>;

export function roleOf({ groups }: Pick<Person, 'groups'>, rules: ClaimRules): Role | undefined {
  return (['operator', 'viewer'] as const).find((role) => rules.groups[role].some((group) => groups.includes(group)));
}

/** Throws a Refusal that says why, if the claims give no name or no role. */
export function personFrom(account: Account, claims: Claims, rules: ClaimRules): Person {
  const name = nameIn(claims, rules.nameClaim);
  const given = claimAt(claims, rules.groupsClaim);
  if (given === undefined)
    refuse(
      `The provider sent no claim "${rules.groupsClaim}" for ${name}. Check \`gateway.oidc.groups_claim\` and \`scopes\`.`,
    );
  const groups = [...new Set(Object.values(rules.groups).flat())].filter((group) => [given].flat().includes(group));
  if (groups.length === 0)
    refuse(`${name} is in no group that has a role in Belay. Ask whoever runs this server to add you to one.`);
  return { name, account, groups };
}

/** A claim's own name may have dots, as a URL does. Failing that, dots lead into objects, as in `realm_access.roles`. */
export function claimAt(claims: Claims, path: string): unknown {
  const field = (value: unknown, key: string) =>
    Object.hasOwn(Object(value) as object, key) ? (value as Claims)[key] : undefined;
  return field(claims, path) ?? path.split('.').reduce(field, claims) ?? undefined;
}

function nameIn(claims: Claims, claim: string): string {
  const name = claimAt(claims, claim);
  if (typeof name !== 'string' || name.trim() === '')
    refuse(`The provider sent no claim "${claim}" to name you by. Check \`gateway.oidc.name_claim\` and \`scopes\`.`);
  const shown = displayLine(name.trim(), ACTOR_NAME_CHARS_MAX);
  // Some providers send this flag as text.
  if (claim === 'email' && String(claims.email_verified) === 'false')
    refuse(`The provider has not verified that ${shown} is your address. Verify it there, and sign in again.`);
  const plain = name.normalize('NFKC').toLowerCase();
  if (shown !== name || name.length > ACTOR_NAME_CHARS_MAX || plain === OWNER || plain.startsWith(NOTICE_NAME_PREFIX))
    refuse(
      `"${shown}" cannot be a name in the journal: it is reserved, too long or has hidden characters. Set \`gateway.oidc.name_claim\` to another claim.`,
    );
  return name;
}

function refuse(message: string): never {
  throw new Refusal('sign_in_failed', message);
}
