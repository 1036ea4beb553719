/** Writes to stdout at its reader's pace. It adds no error listener, so a reader that leaves ends the command quietly. */
export function streamOut(text: string): Promise<void> {
  return new Promise((resolve) => {
    process.stdout.write(text, () => resolve());
  });
}
