import {
  isAlias,
  isMap,
  isScalar,
  isSeq,
  LineCounter,
  parseAllDocuments,
  visit,
  YAMLMap,
  Pair,
  Scalar,
  type Node,
  type YAMLError,
} from 'yaml';
import type { z } from 'zod';
import { CONFIG_BYTES_MAX } from './config-file.js';
import { nearest, type KeyPath, type Problems } from './problems.js';
import { configFile, jsonSchema, type ConfigFile } from './schema.js';

type Shape = z.core.JSONSchema.JSONSchema;

/** Aliases can make a small file stand for a huge one. */
const VALUES_MAX = 200_000;

const OTHER_NAMES = new Map([
  ['open-interpreter', 'interpreter'],
  ['none', 'custom'],
  ['readonly', 'read-only'],
  ...['dev', 'developer', 'dev-friendly'].map((name) => [name, 'developer-friendly'] as const),
]);

const SYNTAX_HINTS: Partial<Record<YAMLError['code'], string>> = {
  TAB_AS_INDENT: 'YAML is indented with spaces, not tabs',
  BAD_DQ_ESCAPE: 'a backslash in double quotes starts an escape; put a regex in single quotes',
  BAD_ALIAS: 'a value that starts with * or & must be in quotes',
  BLOCK_AS_IMPLICIT_KEY: 'check the indentation, and put a value that holds ": " in quotes',
  RESOURCE_EXHAUSTION: 'the file is nested too deeply',
};

let rootShape: Shape | undefined;

/** Reads YAML into a valid config file, or throws a ConfigError with everything that is wrong. */
export function parseFile(text: string, problems: Problems): ConfigFile {
  if (text.length > CONFIG_BYTES_MAX) problems.add([], 'a config may be at most 1 MiB');
  problems.throwIfAny();
  const lines = new LineCounter();
  const root = parseYaml(text, lines, problems);
  problems.throwIfAny();

  const value = new Conformer(root, lines, problems).conform(withRootKey(root), (rootShape ??= jsonSchema()), []);
  problems.throwIfAny();
  const result = configFile.safeParse(value ?? {}, { error: messageFor });
  if (result.success) return result.data;
  for (const issue of result.error.issues) {
    problems.add(
      issue.path,
      issue.code === 'invalid_key' ? (issue.issues[0]?.message ?? issue.message) : issue.message,
    );
  }
  throw problems.error();
}

function parseYaml(text: string, lineCounter: LineCounter, problems: Problems): Node | undefined {
  // Text that was copied from a web page is often indented with no-break spaces.
  const plain = text
    .replace(/^\uFEFF+/, '')
    .replace(/\r+\n?/g, '\n')
    .replace(/^[ \u00a0]+/gm, (indent) => ' '.repeat(indent.length));
  const documents = parseAllDocuments(plain, { lineCounter, prettyErrors: false, uniqueKeys: false });
  for (const { code, message, pos } of documents.flatMap((document) => document.errors).slice(0, 1)) {
    problems.add([], `not valid YAML: ${SYNTAX_HINTS[code] ?? message}`, lineCounter.linePos(pos[0]).line);
  }
  const [first, second] = documents.flatMap(({ contents }) => (contents && !isEmpty(contents) ? [contents] : []));
  if (second)
    problems.add(
      [],
      'a config is one YAML document; remove the `---` above',
      lineCounter.linePos(second.range[0]).line,
    );
  return first;
}

const isEmpty = (node: unknown): boolean =>
  node === null || node === undefined || (isScalar(node) && node.value === null);

/** Relayer's oldest files are a bare list of patterns. */
function withRootKey(root: Node | undefined): Node | undefined {
  if (!isSeq(root)) return root;
  const map = new YAMLMap();
  map.items.push(new Pair(new Scalar('intercept_patterns'), root));
  return map;
}

function messageFor(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.input === undefined) return 'is missing';
  if (issue.code === 'too_small') return `must be at least ${issue.minimum}`;
  if (issue.code !== 'too_big') return undefined;
  const unit = issue.origin === 'string' ? ' characters' : issue.origin === 'array' ? ' entries' : '';
  return `may ${unit ? 'have' : 'be'} at most ${issue.maximum}${unit}`;
}

/** Reads each YAML node as the type that the schema expects there, which forgives case, spaces and quoting. */
class Conformer {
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

  conform(given: unknown, shape: Shape, path: KeyPath): unknown {
    if (++this.values > VALUES_MAX) {
      this.problems.add([], `its aliases expand to more than ${VALUES_MAX} values`);
      throw this.problems.error();
    }
    const node = isAlias(given) ? this.targets.get(given) : given;
    const wrong = (message: string): undefined => void this.problems.add(path, message);
    if (isAlias(given) && !node) return wrong('starts with *, so it must be in quotes');
    if (isScalar(node) && node.tag && !node.tag.startsWith('tag:yaml.org'))
      return wrong('starts with !, so it must be in quotes');
    if (isEmpty(node)) return shape.type === 'string' && isScalar(node) && node.source === '~' ? '~' : undefined;

    if (shape.type === 'object') {
      return isMap(node)
        ? this.mapping(node, shape, path)
        : wrong(`${path.length > 0 ? '' : 'the file '}must hold \`key: value\` lines`);
    }
    if (shape.type === 'array') {
      if (!isSeq(node) && path.at(-1) === 'command')
        return wrong('must be a list such as [npm, test]; a command line goes under `shell`');
      return (isSeq(node) ? node.items : [node]).map((item, at) => {
        this.locate([...path, at], item);
        return this.conform(item, shape.items as Shape, [...path, at]);
      });
    }
    if (!isScalar(node)) return wrong('must be a single value; put it in quotes if it holds ": ", [ or {');

    // The text as written, so that `1.10` and `007` stay what they are.
    const text = node.source ?? String(node.value);
    const word = text.trim().toLowerCase();
    // YAML takes these for part of the value, and a pattern that holds them would never match.
    if (node.type === 'PLAIN' && /^[“”„‘’]/.test(text)) return wrong(`is in typographic quotes; use ' or "`);
    if (shape.type === 'boolean') {
      return (
        /^(?:true|yes|on|y)$/.test(word) || (/^(?:false|no|off|n)$/.test(word) ? false : wrong('must be true or false'))
      );
    }
    if (shape.type === 'integer') {
      const number =
        typeof node.value === 'number'
          ? node.value
          : /^[-+]?\d[\d_]*$/.test(word)
            ? Number(word.replaceAll('_', ''))
            : NaN;
      return Number.isInteger(number) ? number : wrong('must be a whole number');
    }
    if (!shape.enum) return text;
    const choices = shape.enum.map(String);
    const name = word.replace(/[_ ]/g, '-');
    if (name === '') return undefined;
    const choice = choices.find((each) => each === name || each === OTHER_NAMES.get(name));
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
      const value = this.conform(pair.value, (shape.properties?.[key] ?? shape.additionalProperties) as Shape, here);
      entries.set(key, shape.properties ? value : (value ?? ''));
    }
    return Object.fromEntries([...entries].filter(([, value]) => value !== undefined));
  }

  private locate(path: KeyPath, node: unknown): void {
    const start = (node as Node | null)?.range?.[0];
    if (start !== undefined) this.problems.locate(path, this.lines.linePos(start).line);
  }
}
