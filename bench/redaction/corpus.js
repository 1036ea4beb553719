// Ordinary text, and how much of it a redactor changes.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';

/** Every regular file under a folder, in a fixed order. Links are not followed, so none is read twice. */
export function filesUnder(folder) {
  return readdirSync(folder, { withFileTypes: true })
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .flatMap((entry) => {
      const path = join(folder, entry.name);
      return entry.isDirectory() ? filesUnder(path) : entry.isFile() ? [path] : [];
    });
}

/** Only binary files are left out: minified code, source maps and files with example keys all count. */
export function* textsOf(paths) {
  for (const path of paths) {
    const bytes = path.endsWith('.gz') ? gunzipSync(readFileSync(path)) : readFileSync(path);
    if (!bytes.includes(0)) yield { path, text: bytes.toString() };
  }
}

const linesOf = (text) => text.split('\n').filter((line) => line.trim() !== '');

/** The lines that are missing from the redacted text. A secret over several lines changes each of them. */
function missingFrom(shown, lines) {
  const left = new Map();
  for (const line of linesOf(shown)) left.set(line, (left.get(line) ?? 0) + 1);
  return lines.filter((line) => {
    const count = left.get(line) ?? 0;
    left.set(line, count - 1);
    return count <= 0;
  });
}

/** Gives each text whole to each redactor in turn. Blank lines are not counted, and time is the processor's. */
export function measure(redactors, texts) {
  const total = { lines: 0, bytes: 0, results: redactors.map(() => ({ ms: 0, changed: [] })) };
  for (const { path, text } of texts) {
    const lines = linesOf(text);
    total.lines += lines.length;
    total.bytes += Buffer.byteLength(text);
    for (const [at, result] of total.results.entries()) {
      const start = process.cpuUsage();
      const shown = redactors[at].redact(text);
      const { user, system } = process.cpuUsage(start);
      result.ms += (user + system) / 1000;
      if (shown === text) continue;
      // A slice would keep its whole file in memory.
      for (const line of missingFrom(shown, lines)) result.changed.push({ path, line: Buffer.from(line).toString() });
    }
  }
  return total;
}
