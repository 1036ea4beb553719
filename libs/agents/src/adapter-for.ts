import { ADAPTER_NAMES, type AdapterName } from './registry.js';

/** The adapter that a command selects when none is given. */
export function adapterFor([program = '']: readonly string[]): AdapterName {
  const name = program.slice(program.lastIndexOf('/') + 1).toLowerCase();
  return ADAPTER_NAMES.find((adapter) => adapter === name) ?? 'generic';
}
