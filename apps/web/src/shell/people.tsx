import type { Presence } from '#contracts/api/overview';
import { useMe, useOverview } from '../server/live.js';
import { signOut } from '../server/sign-in.js';

const FACES_MAX = 3;

export const namesOf = (present: readonly Presence[]) => [...new Set(present.map(({ name }) => name))];

/** Who is connected and where they look, and the way out. */
export function People() {
  const me = useMe();
  const present = useOverview()?.present ?? [];
  const names = [...new Set([...(me ? [me.name] : []), ...namesOf(present)])];
  return (
    <>
      <button className="quiet faces" popoverTarget="people" aria-label={`People here: ${names.join(', ')}`}>
        {names.slice(0, FACES_MAX).map((name) => (
          <Face key={name} name={name} />
        ))}
        {names.length > FACES_MAX && <span className="face" data-initial={`+${names.length - FACES_MAX}`} />}
        {names.length === 0 && <Face name="?" />}
      </button>
      <div id="people" popover="auto" className="people stack">
        <h2>Here now</h2>
        <ul className="stack">
          {names.map((name) => {
            const own = present.filter((person) => person.name === name);
            const terminals = [...new Set(own.flatMap(({ terminal }) => terminal?.agentId ?? []))];
            return (
              <li key={name}>
                <Face name={name} />
                <div>
                  <strong>{name}</strong> {name === me?.name && '(you)'}
                  <p className="muted small">
                    {own[0]?.role ?? me?.role}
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

function Face({ name }: { name: string }) {
  return <span className="face" data-initial={name.charAt(0)} />;
}
