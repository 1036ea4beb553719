import type { SyntaxNode, Word as SyntaxWord } from 'unbash';
import type { Effect } from './effect.js';
import { assignedValue } from './variables.js';
import { nameSet } from './word.js';

const NUMBER =
  /^\s*[-+]?(?:\d+|0[xX][\da-fA-F]+|\d+#\w+|\$[?#$]|\$?(?:RANDOM|SECONDS|LINENO)|\$\{#\w+(?:\[[@*]\])?\})\s*$/;
const VARIABLE = /^\s*(?:\$?([A-Za-z_]\w*)|\$\{([A-Za-z_]\w*)\})\s*$/;
const NUMERIC_TESTS = nameSet('-eq -ne -lt -le -gt -ge');
const ASSIGNING = /^(?:[-+*/%&|^]|<<|>>)?=$|^(?:\+\+|--)$/;

/** A variable that is read as a number. That is safe only if it is known to hold one. */
export interface NumericUse {
  readonly counts: string;
}

export const isNumber = (text: string): boolean => NUMBER.test(text);

/**
 * Where bash evaluates a value as code. Arithmetic is the main case: it expands the subscript in a value such as
 * `a[$(cmd)]`, however that value was quoted on its way there.
 */
export function evaluationsIn(node: SyntaxNode): readonly (Effect | NumericUse)[] {
  switch (node.type) {
    case 'ArithmeticWord':
      return asNumber(node.value);
    case 'ArithmeticCommandExpansion':
      return asNumber(node.text);
    case 'ArithmeticBinary':
      return ASSIGNING.test(node.operator) ? assigned(node.left) : [];
    case 'ArithmeticUnary':
      return ASSIGNING.test(node.operator) ? assigned(node.operand) : [];
    case 'ArithmeticExpansion':
    case 'ArithmeticCommand': {
      // The parser drops what it cannot place in an expression, and bash would still expand it.
      const body = node.type === 'ArithmeticCommand' ? node.body : node.text.replace(/^\$(?:\(\(|\[)|\]$/g, '');
      return /[`'"\\[]|\$\((?!\()/.test(body.replace(/\$\{#\w+\[[@*]\]\}/g, '')) ? asNumber(body) : [];
    }
    case 'TestBinary':
      return NUMERIC_TESTS.has(node.operator) ? [...asNumber(node.left.value), ...asNumber(node.right.value)] : [];
    case 'TestUnary':
      return node.operator === '-v' && !/^\w+$/.test(node.operand.value) ? asNumber(node.operand.text) : [];
    case 'Slice':
      return [node.offset, node.length].flatMap((word) => (word?.text ? asNumber(word.text) : []));
    case 'Assignment':
      if (node.index || node.value.type === 'ArrayValue')
        return [{ unreadable: "It assigns to an array, and an array's subscripts can run commands." }];
      return [{ assigns: node.name, value: assignedValue(node) }];
    case 'FileDescriptorVariable':
      return [{ binds: node.name }];
    case 'Coproc':
      return node.name ? [{ binds: node.name.text }] : [];
    case 'BraceExpansion':
      // Braces are expanded first, so their pieces can join into an expansion that nobody wrote.
      return /[$`]|[A-Z]\.\.[a-z]|[a-z]\.\.[A-Z]/.test(node.text)
        ? [{ unreadable: 'The pieces of these braces could join into an expansion that runs a command.' }]
        : [];
    case 'ParameterExpansion': {
      const { operation } = node;
      const evaluates =
        operation?.type === 'Unknown' || (operation?.type === 'Transform' && !/^[QULu]$/.test(operation.operand.text));
      if (node.prefix === '!' || evaluates || !/^(?:\w+|[-@*#?$!])$/.test(node.parameter)) {
        return [{ unreadable: "This kind of expansion can run code that is in a variable's value." }];
      }
      // Whether a quote inside the braces quotes anything depends on the shell and on the quotes around them.
      if (node.text.includes("'") && /[$`}"]/.test(node.text.slice(2, -1))) {
        return [{ unreadable: 'Shells disagree on what the quotes inside this expansion mean.' }];
      }
      const assigns = operation?.type === 'Default' && operation.operator.endsWith('=');
      return [...subscript(node.index), ...(assigns ? [{ assigns: node.parameter }] : [])];
    }
    default:
      return [];
  }
}

function asNumber(text: string): (Effect | NumericUse)[] {
  if (isNumber(text)) return [];
  const [, bare, braced] = VARIABLE.exec(text) ?? [];
  const name = bare ?? braced;
  return [
    name
      ? { counts: name }
      : {
          unreadable: 'It does arithmetic on text that may not be a number, and such text can run a command.',
          arithmetic: true,
        },
  ];
}

const subscript = (index: SyntaxWord | undefined) => (!index || /^[@*]$/.test(index.text) ? [] : asNumber(index.text));

function assigned(target: SyntaxNode): (Effect | NumericUse)[] {
  const name = target.type === 'ArithmeticWord' ? target.value : '';
  return /^[a-z]\w?$|^(?:idx|index|count)$/.test(name) ? [] : [{ assigns: name }];
}

/** Syntax that a plain `sh` accepts too, but with another meaning: to dash, `ls &>x rm y` runs rm. */
export function isBashOnly(node: SyntaxNode): boolean {
  switch (node.type) {
    case 'AnsiCQuoted':
    case 'ArithmeticCommand':
    case 'ArithmeticFor':
    case 'Coproc':
    case 'ExtendedGlob':
    case 'FileDescriptorVariable':
    case 'LocaleString':
    case 'Select':
    case 'TestCommand':
      return true;
    case 'FileDescriptor':
      return node.end - node.pos > 1;
    case 'Assignment':
      return node.append === true;
    case 'Redirect':
      return node.operator.startsWith('&');
    case 'ArithmeticExpansion':
      return node.text.startsWith('$[');
    default:
      return false;
  }
}
