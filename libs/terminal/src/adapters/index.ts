import type { AdapterName } from '#domain/adapter-names';
import type { Adapter } from '../adapter.js';
import { claude } from './claude.js';
import { generic } from './generic.js';

const ADAPTERS: Partial<Record<AdapterName, Adapter>> = { generic, claude };

export function adapterNamed(name: AdapterName): Adapter {
  return ADAPTERS[name] ?? generic;
}
