import type { ReactNode } from 'react';

interface SectionProps {
  title: ReactNode;
  /** Shown at the far end of the title's line. */
  aside?: ReactNode;
  panel?: boolean;
  children: ReactNode;
}

export function Section({ title, aside, panel, children }: SectionProps) {
  return (
    <section className={`stack tight ${panel ? 'panel padded' : ''}`}>
      <div className="row spread">
        <h2>{title}</h2>
        {aside}
      </div>
      {children}
    </section>
  );
}
