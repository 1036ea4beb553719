/** A terminal's own reports about focus, the cursor, its modes and its colours. */
const REPORTS =
  /^(?:\x1b\[(?:[IO]|\??\d+;\d+R|0n|[?>][\d;]*c|\??[\d;]+\$y|\?\d+u)|\x1b[\]P][^\x07\x1b]*(?:\x07|\x1b\\))*$/;

export function isTyping(keys: string): boolean {
  return !REPORTS.test(keys);
}
