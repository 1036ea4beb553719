import {
  Composer,
  isSeq,
  Lexer,
  LineCounter,
  Pair,
  Parser,
  Scalar,
  visit,
  YAMLMap,
  type Node,
  type YAMLError,
} from 'yaml';
import type { z } from 'zod';
import { CONFIG_BYTES_MAX } from './config-file.js';
import { YamlCoercer, isEmpty, type Shape } from './yaml-coercer.js';
import type { Problems } from './problems.js';
import { configFile, jsonSchema, type ConfigFile } from './schema.js';
import { resetRegexAllowance } from './values.js';

const SYNTAX_HINTS: Partial<Record<YAMLError['code'], string>> = {
  TAB_AS_INDENT: 'YAML is indented with spaces, not tabs',
  BAD_DQ_ESCAPE: 'a backslash in double quotes starts an escape; put a regex in single quotes',
  BAD_ALIAS: 'a value that starts with * or & must be in quotes',
  BLOCK_AS_IMPLICIT_KEY: 'check the indentation, and put a value that holds ": " in quotes',
};
const DEPTH_MAX = 64;

const shapes = new Map<z.ZodType, Shape>();

/** Reads YAML into a valid config file, or throws a ConfigError with everything that is wrong. */
export function parseFile(text: string, problems: Problems): ConfigFile {
  return parseAs(configFile, 'config', text, problems);
}

export function parseAs<File>(
  schema: z.ZodType<File>,
  what: 'config' | 'plan',
  text: string,
  problems: Problems,
): File {
  if (text.length > CONFIG_BYTES_MAX) problems.add([], `a ${what} may be at most 1 MiB`);
  problems.throwIfAny();
  const lines = new LineCounter();
  const root = parseYaml(text, what, lines, problems);
  problems.throwIfAny();

  const shape = shapes.get(schema) ?? jsonSchema(schema);
  shapes.set(schema, shape);
  const value = new YamlCoercer(root, lines, problems).coerce(what === 'config' ? withRootKey(root) : root, shape, []);
  problems.throwIfAny();
  resetRegexAllowance();
  const result = schema.safeParse(value ?? {}, { error: messageFor });
  if (result.success) return result.data;
  for (const issue of result.error.issues) {
    problems.add(
      issue.path,
      issue.code === 'invalid_key' ? (issue.issues[0]?.message ?? issue.message) : issue.message,
    );
  }
  throw problems.error();
}

function parseYaml(text: string, what: string, lineCounter: LineCounter, problems: Problems): Node | undefined {
  // Text that was copied from a page or a chat comes with no-break spaces and code fences.
  const unfenced = text
    .replace(/^\uFEFF+/, '')
    .replace(/\r+\n?/g, '\n')
    .replace(/^```(?:ya?ml|json)?[ \t]*$/gm, '');
  const plain = withPlainGaps(unfenced, problems);
  const documents = documentsIn(plain, problems, lineCounter);
  for (const { code, message, pos } of documents.flatMap((document) => document.errors).slice(0, 1)) {
    problems.add([], `not valid YAML: ${SYNTAX_HINTS[code] ?? message}`, lineCounter.linePos(pos[0]).line);
  }
  const [first, second] = documents.flatMap(({ contents }) => (contents && !isEmpty(contents) ? [contents] : []));
  if (second)
    problems.add(
      [],
      `a ${what} is one YAML document; remove the \`---\` above`,
      lineCounter.linePos(second.range[0]).line,
    );
  return first;
}

/** As yaml's `parseAllDocuments`, but it stops where the text is nested too deeply, and not seconds later. */
function documentsIn(text: string, problems: Problems, lines = new LineCounter()) {
  const parser = new Parser(lines.addNewLine);
  function* tokens() {
    lines.addNewLine(0);
    for (const lexeme of new Lexer().lex(text)) {
      yield* parser.next(lexeme);
      if (parser.stack.length <= DEPTH_MAX) continue;
      problems.add([], `it is nested too deeply: ${DEPTH_MAX} levels are the most`, lines.linePos(parser.offset).line);
      throw problems.error();
    }
    yield* parser.end();
  }
  return [...new Composer({ uniqueKeys: false }).compose(tokens())];
}

/** Turns no-break spaces into plain ones where they separate tokens. Inside a value they are that value's own. */
function withPlainGaps(text: string, problems: Problems): string {
  if (!text.includes('\u00a0')) return text;
  const plain = text.replace(/^[- \u00a0]+|[:,][ \u00a0]+/gm, (gap) => gap.replaceAll('\u00a0', ' '));
  let result = '';
  for (const document of documentsIn(plain, problems)) {
    visit(document, {
      Scalar: (_, { range }) => {
        if (!range || range[0] < result.length) return;
        const [start, end] = range;
        // The indentation of a value's further lines is still YAML's.
        const own = text.slice(start, end).replace(/\n[ \u00a0]+/g, (gap) => gap.replaceAll('\u00a0', ' '));
        result += plain.slice(result.length, start) + own;
      },
    });
  }
  return result + plain.slice(result.length);
}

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
