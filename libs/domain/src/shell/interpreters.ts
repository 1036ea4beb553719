import { INPUT } from './shells.js';
import type { Word } from './word.js';

interface Interpreter {
  /** Options that are known not to take the next word. After any other, that word may be a value. */
  readonly complete: RegExp;
  /** Options that say what to run, in place of a script. */
  readonly runs: RegExp;
  /** Options that, on their own, print something and exit. */
  readonly informs: RegExp;
}

const INTERPRETERS: ReadonlyMap<string, Interpreter> = new Map(
  Object.entries({
    lua: { complete: /^-(?:[EWiv-]|l.+)$/, runs: /^-e/, informs: /^-v$/ },
    node: {
      complete:
        /^(?:-[ci-]|--[\w-]+=.*|--(?:no-.*|check|watch|inspect(?:-brk|-wait)?|enable-source-maps|expose[-_]gc|trace-(?:warnings|deprecation|uncaught)|experimental-(?:.*-(?:modules|types|coverage|mocks)|sqlite)))$/s,
      runs: /^(?:-[ep]|-pe|--test|--(?:eval|print|run)(?:=.*)?)$/s,
      informs: /^(?:-[vh]|--(?:version|help|v8-options))$/,
    },
    perl: {
      complete: /^-(?:[acnpstTuUwWXl\d]+|[IMmiFC].+|i|-)$/,
      runs: /^-[acnpstTuUwWXl\d]*[eE]/,
      informs: /^(?:-[vh]|-V(?::\w+)?|--(?:version|help))$/,
    },
    php: {
      complete: /^-(?:[nqHlf]+|[cdf].+)$/,
      runs: /^-[rRS]/,
      informs: /^(?:-[vhim]|--(?:version|help|info|ini|modules))$/,
    },
    python: {
      complete: /^-(?:[bBdEiIOPqRsSuvx]+|[bBdEiIOPqRsSuvx]*[WX].+|-)$/,
      runs: /^-[bBdEiIOPqRsSuvx]*[cm]/,
      informs: /^(?:-V+|-h|--(?:version|help.*))$/,
    },
    ruby: {
      complete: /^-(?:[acdlnpsSvw]+|W.*|[ICEFr].+|-|-[\w-]+=.*|-y?jit)$/,
      runs: /^-[acdlnpsSvw]*e/,
      informs: /^(?:-[vh]|--(?:version|help))$/,
    },
  }),
);

/** Modules for `python -m` that run code from their arguments or their input, or run another module that may. */
const PYTHON_EVALUATORS = /^(?:timeit|i?pdb|code|asyncio|_pyrepl|IPython|runpy|cProfile|profile|trace|pickle)(?:\.|$)/;

/**
 * The position of the argument that makes an interpreter run code that is in no file, such as its input. With no
 * script at all, that is one past the last argument.
 */
export function inlineCodeAt(program: string, args: readonly Word[]): number | undefined {
  const interpreter = INTERPRETERS.get(program);
  if (!interpreter || (args.length > 0 && args.every(({ text }) => interpreter.informs.test(text)))) return undefined;
  let mayBeValue = false;
  for (const [at, { text }] of args.entries()) {
    if (!mayBeValue && interpreter.runs.test(text)) return program === 'python' ? evaluatorAt(args, at) : undefined;
    // After `--`, php takes every word for an argument of the script on its input.
    if (namesInput(text) || (program === 'php' && text === '--')) return at;
    if (!mayBeValue && !text.startsWith('-')) return undefined;
    mayBeValue = text.startsWith('-') && !interpreter.complete.test(text);
  }
  return args.length;
}

/** No descriptor has an extension, so `dev/seed.py` is a script like any other. */
const namesInput = (path: string): boolean => INPUT.test(path) && !/\.[a-z]+$/.test(path);

function evaluatorAt(args: readonly Word[], at: number): number | undefined {
  const attached = /^-[^cm]*m(.*)/s.exec(args[at]?.text ?? '')?.[1];
  if (attached === undefined) return undefined;
  if (attached !== '') return PYTHON_EVALUATORS.test(attached) ? at : undefined;
  return PYTHON_EVALUATORS.test(args[at + 1]?.text ?? '') ? at + 1 : undefined;
}
