import type { SyntaxNode } from 'unbash';

const OPENS_NEXT = /(?:[ \t]|\\\n)*\(/y;
const CLOSED = /^(?:\$\(.*\)|`.*`|[<>]\(.*\))$/s;

/** The parser is tolerant, and passes over some of what bash refuses without reporting it. */
export function isMalformed(node: SyntaxNode, source: string): boolean {
  switch (node.type) {
    case 'Script':
      return node.errors !== undefined && node.errors.length > 0;
    case 'CommandExpansion':
    case 'ProcessSubstitution':
      // That includes `${ command; }`, which only bash 5.3 and later know.
      return !node.script || !CLOSED.test(node.text);
    case 'ParameterExpansion':
      return !node.text.endsWith('}');
    case 'HereDoc':
      return !node.closing;
    case 'Command':
      return [...node.prefix, node.name, ...node.suffix].some((child) => {
        OPENS_NEXT.lastIndex = child?.end ?? node.end;
        return OPENS_NEXT.test(source) || (child?.type === 'Word' && unquoted(child).some((text) => /[()]/.test(text)));
      });
    case 'Word':
      return unquoted(node).some((text) => /\$[[{(]/.test(text));
    case 'DoubleQuoted':
      return node.parts.some((part) => part.type === 'Literal' && /\$[[{(]|`/.test(unescaped(part.text)));
    default:
      return false;
  }
}

function unquoted({ text, parts }: Extract<SyntaxNode, { type: 'Word' }>): string[] {
  return (parts?.flatMap((part) => (part.type === 'Literal' ? [part.text] : [])) ?? [text]).map(unescaped);
}

const unescaped = (text: string): string => text.replaceAll('\\\n', '').replace(/\\./gs, '_');
