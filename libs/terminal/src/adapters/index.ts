import type { AdapterName } from '#domain/adapter-names';
import type { Adapter } from '../adapter.js';
import { aider } from './aider.js';
import { claude } from './claude.js';
import { codex } from './codex.js';
import { copilot } from './copilot.js';
import { gemini } from './gemini.js';
import { generic } from './generic.js';
import { goose } from './goose.js';
import { interpreter } from './interpreter.js';
import { opencode } from './opencode.js';
import { qwen } from './qwen.js';
import { zero } from './zero.js';

const ADAPTERS: Record<AdapterName, Adapter> = {
  generic,
  claude,
  codex,
  gemini,
  qwen,
  opencode,
  copilot,
  aider,
  goose,
  interpreter,
  zero,
};

export function adapterNamed(name: AdapterName): Adapter {
  return ADAPTERS[name];
}
