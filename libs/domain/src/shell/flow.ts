import { forEachChild, type AndOr, type SyntaxNode } from 'unbash';
import { ANYWHERE, asUnlikely, eitherWay, union } from './folders.js';
import type { Steps } from './steps.js';

type Visit = (child: SyntaxNode) => void;

/** Visits a node's children, each from the folders in which the shell may be when it gets there. */
export function visitInOrder(node: SyntaxNode, steps: Steps, visit: Visit): void {
  const inTurn = () => forEachChild(node, visit);
  const eachOrNot = () =>
    forEachChild(node, (child) => {
      const before = steps.folders;
      visit(child);
      steps.folders = union(before, steps.folders);
    });

  switch (node.type) {
    case 'AndOr':
      return visitChain(node, steps, visit);
    case 'Statement':
      return node.background ? steps.inSubshell(inTurn) : inTurn();
    case 'Subshell':
    case 'CommandExpansion':
    case 'ArithmeticCommandExpansion':
    case 'ProcessSubstitution':
    case 'Coproc':
      return steps.inSubshell(inTurn);
    case 'Pipeline': {
      const before = steps.folders;
      forEachChild(node, (child) =>
        child === node.commands.at(-1) ? visit(child) : steps.inSubshell(() => visit(child)),
      );
      // The last command of a pipe has a subshell in bash, and none in zsh.
      steps.folders = node.commands.length > 1 ? union(before, asUnlikely(steps.folders)) : steps.folders;
      return;
    }
    case 'Function': {
      const before = steps.folders;
      // It may be called from any folder.
      steps.folders = union(before, [ANYWHERE]);
      steps.repeating(eachOrNot);
      steps.folders = before;
      return;
    }
    case 'For':
    case 'Select':
    case 'ArithmeticFor':
    case 'While':
      return steps.repeating(eachOrNot);
    case 'Script':
    case 'CompoundList':
    case 'BraceGroup':
      return inTurn();
    default:
      steps.outcome = eitherWay(steps.folders);
      return eachOrNot();
  }
}

function visitChain({ commands, operators }: AndOr, steps: Steps, visit: Visit): void {
  for (const [at, command] of commands.entries()) {
    const { ok, failed } = steps.outcome;
    const operator = operators[at - 1];
    if (operator) steps.folders = operator === '&&' ? ok : failed;
    visit(command);
    const now = steps.outcome;
    if (operator === '&&') steps.outcome = { ok: now.ok, failed: union(failed, now.failed) };
    if (operator === '||') steps.outcome = { ok: union(ok, now.ok), failed: now.failed };
  }
}
