import { describeJournal } from '../test/conformance.js';
import { MemoryJournal } from '../test/memory-journal.js';

describeJournal('Memory', () => {
  const store = new MemoryJournal();
  return () => store.reopen();
});
