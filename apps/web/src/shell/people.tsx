import type { Presence } from '#contracts/api/overview';
import { useMe, useOverview } from '../server/live.js';
import { signOut } from '../server/sign-in.js';

const AVATARS_MAX = 3;

export const namesOf = (present: readonly Presence[]) => [...new Set(present.map(({ name }) => name))];

/** Who is connected, which terminals they watch, and the sign-out button. */
export function People() {
  const me = useMe();
  const present = useOverview()?.present ?? [];
  const names = [...new Set([...(me ? [me.name] : []), ...namesOf(present)])];
  return (
    <>
      <button className="quiet faces" popoverTarget="people" aria-label={`People here: ${names.join(', ')}`}>
        {names.slice(0, AVATARS_MAX).map((name) => (
          <Avatar key={name} name={name} />
        ))}
        {names.length > AVATARS_MAX && <span className="face" data-initial={`+${names.length - AVATARS_MAX}`} />}
        {names.length === 0 && <Avatar name="?" />}
      </button>
      <div id="people" popover="auto" className="people stack">
        <h2>Here now</h2>
        <ul className="stack">
          {names.map((name) => {
            const sockets = present.filter((person) => person.name === name);
            const terminals = [...new Set(sockets.flatMap(({ terminal }) => terminal?.agentId ?? []))];
            return (
              <li key={name}>
                <Avatar name={name} />
                <div>
                  <strong>{name}</strong> {name === me?.name && '(you)'}
                  <p className="muted small">
                    {sockets[0]?.role ?? me?.role}
                    {terminals.length > 0 && `, watching ${terminals.join(', ')}`}
                  </p>
                </div>
              </li>
            );
          })}
        </ul>
        <button onClick={() => void signOut()}>Sign out</button>
      </div>
    </>
  );
}

function Avatar({ name }: { name: string }) {
  return <span className="face" data-initial={name.charAt(0)} />;
}
