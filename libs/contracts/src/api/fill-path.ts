/** The input of any route, once the compiler has checked it against its own. */
export interface AnyInput {
  readonly query?: Readonly<Record<string, unknown>>;
  readonly body?: object;
  readonly [parameter: string]: unknown;
}

/** Fills in a path such as `/api/runs/{run}`. Values are escaped, so that none can change which route is called. */
export function fillPath(template: string, input: AnyInput): string {
  const escape = (value: unknown) => encodeURIComponent(String(value).toWellFormed());
  const path = template.replace(/\{(\w+)\}/g, (_, name: string) => escape(input[name]));
  const query = Object.entries(input.query ?? {}).flatMap(([name, value]) =>
    value === undefined ? [] : `${name}=${escape(value)}`,
  );
  return query.length > 0 ? `${path}?${query.join('&')}` : path;
}
