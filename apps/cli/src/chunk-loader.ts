// Loads the bundle's chunks. Compiling them is half of a server's start, so V8's bytecode is kept in `dist/cache`, as
// Python keeps its own: beside the code, where only those who may change that code can write.
import { mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, dirname, join } from 'node:path';
import { Script } from 'node:vm';
import { crc32 } from 'node:zlib';

/** Bytecode is made as functions are first called, so it is saved once a command is well under way. */
const SAVE_AFTER_MS = 2000;
const CHECKSUM_BYTES = 4;
/** Large packages that are not bundled, and are each one file that requires nothing. */
const ONE_FILE = /^(?:@xterm\/[\w-]+|re2js)$/;

type Chunk = (
  exports: object,
  require: (id: string) => unknown,
  module: object,
  filename: string,
  dirname: string,
) => void;

const folder = import.meta.dirname;
/** V8 refuses the bytecode of another release or other flags. And each command calls other functions of a chunk. */
const kind = [process.versions.v8, process.arch, process.execArgv, process.env.NODE_OPTIONS, process.argv[2]];
const cacheFolder = join(
  dirname(folder),
  'cache',
  String(crc32(String([kind, process.argv.includes('--background')]))),
);
const requirePackage = createRequire(import.meta.filename);
const modules = new Map<string, { exports: object }>();
const unsaved = new Map<string, Script>();
let saving: NodeJS.Timeout | undefined;

/** The chunks' `require`. */
export function load(id: string): unknown {
  const isChunk = id.startsWith('./');
  if (!isChunk && !ONE_FILE.test(id)) return requirePackage(id);
  const loaded = modules.get(id);
  if (loaded) return loaded.exports;
  const filename = isChunk ? folder + id.slice(1) : requirePackage.resolve(id);
  const code = readFileSync(filename);
  // V8 compares only the length of a text with its bytecode's, and a file may be patched where it is installed.
  const script = compile(code.toString(), filename, `${cacheFolder}/${basename(filename)}.${crc32(code)}.v8`);
  const module = { exports: {} };
  modules.set(id, module);
  try {
    (script.runInThisContext() as Chunk)(module.exports, load, module, filename, folder);
  } catch (error) {
    modules.delete(id);
    throw error;
  }
  return module.exports;
}

function compile(text: string, filename: string, cacheFile: string): Script {
  const cachedData = savedBytecode(cacheFile);
  const source = `(function (exports, require, module, __filename, __dirname) {${text}\n})`;
  const script = new Script(source, { filename, cachedData });
  if (cachedData && !script.cachedDataRejected) return script;
  unsaved.set(cacheFile, script);
  saving ??= setTimeout(save, SAVE_AFTER_MS).unref();
  return script;
}

/** V8 would crash on a file that a loss of power has damaged. */
function savedBytecode(file: string): Buffer | undefined {
  try {
    const saved = readFileSync(file);
    const bytecode = saved.subarray(0, -CHECKSUM_BYTES);
    return saved.readUInt32LE(bytecode.length) === crc32(bytecode) ? bytecode : undefined;
  } catch {
    return undefined;
  }
}

function save(): void {
  saving = undefined;
  try {
    // The code's owner could not remove another user's files at an upgrade, and must not run them.
    if (statSync(folder).uid !== process.getuid?.()) return;
    for (const [file, script] of unsaved) {
      mkdirSync(cacheFolder, { recursive: true, mode: 0o755 });
      const draft = `${file}.${Math.random().toString(36).slice(2)}`;
      // Made first, so that nothing is computed for a folder that cannot be written.
      writeFileSync(draft, '', { mode: 0o644 });
      const [bytecode, checksum] = [script.createCachedData(), Buffer.alloc(CHECKSUM_BYTES)];
      checksum.writeUInt32LE(crc32(bytecode));
      writeFileSync(draft, Buffer.concat([bytecode, checksum]));
      renameSync(draft, file);
    }
  } catch {
    // Belay then only starts more slowly.
  }
  unsaved.clear();
}

process.once('exit', save);
