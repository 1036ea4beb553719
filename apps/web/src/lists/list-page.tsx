import { type ReactNode, useLayoutEffect } from 'react';

interface ListPageProps {
  label: string;
  /** The addresses of the first page and of the next, unless this is that page or there is none. */
  newest: string | undefined;
  older: string | undefined;
  children: ReactNode;
}

/** One page of a long list. A browser restores its place too early, before the rows have come, so this does it. */
export function ListPage({ label, newest, older, children }: ListPageProps) {
  useLayoutEffect(() => {
    scrollTo(0, (history.state as { scrollY?: number } | null)?.scrollY ?? 0);
  }, []);
  return (
    <div className="stack" onClickCapture={() => history.replaceState({ scrollY }, '')}>
      <ul className="panel list" aria-label={label}>
        {children}
      </ul>
      {(newest ?? older) && (
        <div className="row spread">
          <span>
            {newest && (
              <a className="button" href={newest}>
                Newest
              </a>
            )}
          </span>
          {older && (
            <a className="button" href={older}>
              Older
            </a>
          )}
        </div>
      )}
    </div>
  );
}
