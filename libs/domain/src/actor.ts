export const ROLES = ['operator', 'viewer'] as const;
export type Role = (typeof ROLES)[number];

/** The name of the token in the server's data folder. */
export const OWNER = 'owner';
export const ACTOR_NAME_CHARS_MAX = 64;
/** An answer that came through a notice is journaled under this and its webhook's name. */
export const NOTICE_NAME_PREFIX = 'notice:';

/** An account at an OpenID provider. Unlike a name, it is never changed or given to someone else. */
export interface Account {
  readonly issuer: string;
  readonly subject: string;
}

/** Who owned the other end of the connection, as the kernel of the gateway's machine showed. */
export interface UnixUser {
  readonly uid: number;
  /** Null if the machine has no name for it. */
  readonly name: string | null;
}

export const NOTICE_MEANS = ['button', 'link'] as const;

export interface AnsweredNotice {
  /** The id of the message, which a generic webhook also gets as `webhook-id`. */
  readonly id: string;
  readonly webhook: string;
  readonly by: (typeof NOTICE_MEANS)[number];
}

export interface Actor {
  readonly name: string;
  readonly role: Role;
  /** One person may be connected several times, and only one connection may hold a terminal. */
  readonly connection: string;
  /** Set for someone who signed in through an OpenID provider. */
  readonly account?: Account | undefined;
  /** Set if a token was used on the gateway's own machine. */
  readonly unixUser?: UnixUser | undefined;
  /** Set for an answer from a notice, which anyone who could read that notice may have given. */
  readonly notice?: AnsweredNotice | undefined;
}

/** A provider may give one of its people the same name. */
export function isOwner({ name, account }: Actor): boolean {
  return name === OWNER && !account;
}

export function mayAct(actor: Pick<Actor, 'role'>): boolean {
  return actor.role === 'operator';
}

/**
 * True unless the two are known by different names and accounts. A notice names nobody, so its reader could be anyone.
 * A Unix user never tells two apart, since `sudo` changes it, nor makes two tokens one, since a proxy gives all its own.
 */
export function isSamePerson(one: Actor, other: Actor): boolean {
  if (one.notice ?? other.notice) return true;
  const isSameAccount =
    one.account && one.account.issuer === other.account?.issuer && one.account.subject === other.account.subject;
  return isSameAccount || namesOf(one).some((name) => namesOf(other).includes(name));
}

/** The owner's token has no person's name, so its bearer also goes by that of their Unix user. */
function namesOf({ name, unixUser }: Actor): string[] {
  const names = name === OWNER && unixUser?.name ? [name, unixUser.name] : [name];
  return names.map((each) => each.normalize('NFKC').toLowerCase());
}

/** The name, with what it leaves unsaid. */
export function actorInWords({ name, unixUser, notice }: Actor): string {
  if (notice) return `${name} (a ${notice.by} of ${notice.id})`;
  return name === OWNER && unixUser ? `${name} (Unix user ${unixUser.name ?? unixUser.uid})` : name;
}

/** Only the fields that every release knows. A service refuses a message with a field that is new to it. */
export function basicActor({ name, role, connection }: Actor): Actor {
  return { name, role, connection };
}
