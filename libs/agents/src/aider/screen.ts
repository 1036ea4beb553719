import { subjectIn, type Subject } from '#terminal/reading/subject';
import type { Screen } from '#terminal/screen/screen';
import { lineAdapter } from '#terminal/reading/line-table';

const SUBJECT_ROWS_MAX = 100;

/** Aider prints what it asks about in inverse video. Without that its start is unknown, so it is not exact. */
function above(screen: Screen, row: number): Subject | undefined {
  const rows: string[] = [];
  while (rows.length < SUBJECT_ROWS_MAX && screen.style(row - rows.length, 0).inverse) {
    rows.unshift(screen.row(row - rows.length));
  }
  if (rows.length === 0) return subjectIn([screen.row(row)], false);
  return subjectIn(rows, screen.row(row - rows.length) === '');
}

function several(screen: Screen, row: number): Subject | undefined {
  const subject = above(screen, row);
  return subject && { ...subject, exact: false };
}

const asks = (question: string) => new RegExp(String.raw`^${question}\? \(Y\)es/\(N\)o[^[]* \[(?:Yes|No)\]:$`);

export const aiderScreen = lineAdapter([
  { name: 'command', kind: 'command', says: asks('Run shell command'), subject: above, risk: 'high' },
  { name: 'commands', kind: 'command', says: asks('Run shell commands'), subject: several, risk: 'high' },
  {
    name: 'edit',
    kind: 'edit',
    says: asks('Allow edits to file that has not been added to the chat'),
    subject: above,
    risk: 'high',
  },
  { name: 'write', kind: 'write', says: asks('Create new file'), subject: above },
  // Aider edits a file in the chat without asking again, so adding one counts as an edit.
  { name: 'add a file', kind: 'edit', says: asks('Add file to the chat'), subject: above },
  { name: 'add output', kind: 'confirm', says: asks('Add command output to the chat'), risk: 'low' },
  {
    name: 'ignore its files',
    kind: 'confirm',
    says: asks(String.raw`Add \.aider\* to \.gitignore \(recommended\)`),
    risk: 'low',
  },
]);
