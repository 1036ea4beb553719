import type { AdapterName } from '#domain/adapter-names';
import type { Adapter } from '#terminal/reading/adapter';
import { aider } from './aider/screen.js';
import { claude } from './claude/screen.js';
import { codex } from './codex/screen.js';
import { copilot } from './copilot/screen.js';
import { gemini } from './gemini/screen.js';
import { anyProgram } from '#terminal/reading/any-program';
import { goose } from './goose/screen.js';
import { interpreter } from './interpreter/screen.js';
import { opencode } from './opencode/screen.js';
import { qwen } from './qwen/screen.js';
import { zero } from './zero/screen.js';

const ADAPTERS: Record<AdapterName, Adapter> = {
  generic: anyProgram,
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
