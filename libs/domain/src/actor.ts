export const ROLES = ['operator', 'viewer'] as const;
export type Role = (typeof ROLES)[number];

export interface Actor {
  readonly name: string;
  readonly role: Role;
  /** One person may be connected several times, and only one connection may hold a terminal. */
  readonly connection: string;
}

export function mayAct(actor: Pick<Actor, 'role'>): boolean {
  return actor.role === 'operator';
}
