import { linesToShow } from './describe-changes.js';

const HEADER = 'diff --git a/f b/f\nindex 1..2 100644\n--- a/f\n+++ b/f\n';

it("gives a page each line with its mark, and lets no line pass for git's header", () => {
  expect(linesToShow({ patch: `${HEADER}@@ -1 +1 @@\n--- a\n+x\rindex \u001b[2J\n` })).toEqual([
    { mark: 'note', text: '@@ -1 +1 @@' },
    { mark: 'removed', text: '--- a' },
    { mark: 'added', text: String.raw`+x\rindex \u{1B}[2J` },
  ]);
});
