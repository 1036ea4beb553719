import { isAlias, isMap, isScalar, isSeq, visit, type LineCounter, type Node, type YAMLMap } from 'yaml';
import type { z } from 'zod';
import { ADAPTER_ALIASES } from '#agents/registry';
import { nearest, type KeyPath, type Problems } from './problems.js';

export type Shape = z.core.JSONSchema.JSONSchema;

/** Aliases can make a small file stand for a huge one. */
const VALUES_MAX = 200_000;

/** Marks a value that is never coerced: a wrong guess there could drop a dependency or lift a limit. */
export const EXACT = { $comment: 'exact' };

const OTHER_NAMES = new Map<string, string>([
  ...ADAPTER_ALIASES,
  ['none', 'custom'],
  ['readonly', 'read-only'],
  ...['dev', 'developer', 'dev-friendly'].map((name) => [name, 'developer-friendly'] as const),
]);

export const isEmpty = (node: unknown): boolean =>
  node === null || node === undefined || (isScalar(node) && node.value === null);

/** Reads each YAML node as the type that the schema expects there, which forgives case, spaces and quoting. */
export class YamlCoercer {
  private readonly targets = new Map<unknown, Node | undefined>();
  private values = 0;

  constructor(
    root: Node | undefined,
    private readonly lines: LineCounter,
    private readonly problems: Problems,
  ) {
    const anchors = new Map<string, Node>();
    visit(root ?? null, {
      Node: (_, node) => {
        if (isAlias(node)) this.targets.set(node, anchors.get(node.source));
        else if (node.anchor) anchors.set(node.anchor, node);
      },
    });
  }

  coerce(given: unknown, shape: Shape, path: KeyPath): unknown {
    if (++this.values > VALUES_MAX) {
      this.problems.add([], `its aliases expand to more than ${VALUES_MAX} values`);
      throw this.problems.error();
    }
    const node = isAlias(given) ? this.targets.get(given) : given;
    const wrong = (message: string): null => {
      this.problems.add(path, message);
      return null;
    };
    if (isAlias(given) && !node) return wrong('starts with *, so it must be in quotes');
    if (isScalar(node) && node.tag && !node.tag.startsWith('tag:yaml.org'))
      return wrong('starts with !, so it must be in quotes');
    const inexact = shape.$comment === EXACT.$comment ? inexactness(node, shape) : undefined;
    if (inexact !== undefined) return wrong(inexact);
    if (isEmpty(node)) return shape.type === 'string' && isScalar(node) && node.source === '~' ? '~' : undefined;

    if (shape.type === 'object') {
      return isMap(node)
        ? this.mapping(node, shape, path)
        : wrong(`${path.length > 0 ? '' : 'the file '}must hold \`key: value\` lines`);
    }
    if (shape.type === 'array') {
      if (!isSeq(node) && path.at(-1) === 'command')
        return wrong(
          path[0] === 'hooks'
            ? 'must be a list such as [./hooks/check.sh] or [sh, -c, LINE]'
            : 'must be a list such as [npm, test]; a command line goes under `shell`',
        );
      return (isSeq(node) ? node.items : [node]).map((item, at) => {
        this.locate([...path, at], item);
        return this.coerce(item, shape.items as Shape, [...path, at]);
      });
    }
    if (!isScalar(node)) return wrong('must be a single value; put it in quotes if it holds ": ", [ or {');

    // The text as written, so that `1.10` and `007` stay what they are.
    const text = node.source ?? String(node.value);
    const word = text.normalize('NFKC').trim().toLowerCase();
    // YAML takes these for part of the value, and a pattern that holds them would never match.
    if (node.type === 'PLAIN' && /^[“”„‘’]/.test(text)) return wrong(`is in typographic quotes; use ' or "`);
    if (shape.type === 'boolean') {
      return (
        /^(?:true|yes|on|y)$/.test(word) || (/^(?:false|no|off|n)$/.test(word) ? false : wrong('must be true or false'))
      );
    }
    if (shape.type === 'integer') {
      const written = /^[-+]?\d[\d_]*$/.test(word) ? Number(word.replaceAll('_', '')) : NaN;
      const number = typeof node.value === 'number' ? node.value : written;
      return Number.isInteger(number) ? number : wrong('must be a whole number');
    }
    if (shape.type === 'number')
      return /^\$?(?:\d+\.?\d*|\.\d+)$/.test(word)
        ? Number(word.replace('$', ''))
        : wrong('must be a number such as 3 or 0.25');
    if (!shape.enum) return text;
    const choices = shape.enum.map(String);
    const name = word.replace(/[_ ]/g, '-');
    if (name === '') return undefined;
    const choice = choices.find((each) => each.replaceAll('_', '-') === name || each === OTHER_NAMES.get(name));
    return (
      choice ?? wrong(`cannot be "${text}"; did you mean "${nearest(name, choices)}"? It takes ${choices.join(', ')}`)
    );
  }

  private mapping(node: YAMLMap, shape: Shape, path: KeyPath): Record<string, unknown> {
    const entries = new Map<string, unknown>();
    const keys = Object.keys(shape.properties ?? {});
    const fold = (key: string) => key.toLowerCase().replace(/[-_\s]/g, '');
    for (const pair of node.items) {
      const written = isScalar(pair.key) ? (pair.key.source ?? String(pair.key.value)).trim() : '?';
      // The names of variables and headers are the user's own, and keep their case.
      const key = shape.properties ? keys.find((each) => fold(each) === fold(written)) : written;
      const here = [...path, key ?? written];
      this.locate(here, pair.key);
      if (key === undefined) {
        const parent = keys.find((each) =>
          Object.hasOwn((shape.properties?.[each] as Shape).properties ?? {}, written),
        );
        const hint = parent
          ? ` here; it belongs under "${parent}"`
          : `; did you mean "${nearest(written.toLowerCase(), keys)}"?`;
        this.problems.add(here, `is not a known key${hint}`);
        continue;
      }
      if (entries.has(key)) this.problems.add(here, 'is given twice');
      // Dropping a matcher that was left empty would widen its rule.
      if (isEmpty(pair.value) && shape.minProperties) this.problems.add(here, 'has no value');
      const value = this.coerce(pair.value, (shape.properties?.[key] ?? shape.additionalProperties) as Shape, here);
      entries.set(key, shape.properties ? value : (value ?? ''));
    }
    return Object.fromEntries([...entries].filter(([, value]) => value !== undefined));
  }

  private locate(path: KeyPath, node: unknown): void {
    const start = (node as Node | null)?.range?.[0];
    if (start !== undefined) this.problems.locate(path, this.lines.linePos(start).line);
  }
}

function inexactness(node: unknown, { type }: Shape): string | undefined {
  const value = isScalar(node) ? node.value : node;
  const given = isEmpty(node)
    ? 'is empty'
    : isScalar(node)
      ? `is ${typeof value === 'string' ? JSON.stringify(value) : (node.source ?? '')}`
      : 'is a list or a mapping';
  if (type === 'array')
    return isSeq(node) ? undefined : `${isMap(node) ? 'is a mapping' : given}, and must be a list such as [a, b]`;
  if (type === 'string') return typeof value === 'string' ? undefined : `${given}, and must be text; put it in quotes`;
  const number = typeof value === 'string' && /^\d+$/.test(value.trim()) ? Number(value) : value;
  return Number.isSafeInteger(number) && Number(number) >= 0
    ? undefined
    : `${given}, and must be a whole number from 0 to ${Number.MAX_SAFE_INTEGER}`;
}
