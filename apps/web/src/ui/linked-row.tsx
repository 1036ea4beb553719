import type { ReactNode } from 'react';

interface LinkedRowProps {
  id: string;
  href: string;
  name?: string;
  badge?: ReactNode;
  children?: ReactNode;
}

/** A list item that links to a run or a delivery by its id, with details below. */
export function LinkedRow({ id, href, name, badge, children }: LinkedRowProps) {
  return (
    <li className="linked-row">
      <div className="grow">
        <p className="one-line">
          <a className="mono" href={href}>
            {id}
          </a>{' '}
          <strong>{name}</strong>
        </p>
        <p className="muted small">{children}</p>
      </div>
      {badge}
    </li>
  );
}
