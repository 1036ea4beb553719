import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { parseCast, type TerminalState } from '#terminal';

export const RECORDED_AGENTS = ['claude', 'codex', 'gemini', 'qwen', 'opencode', 'copilot'] as const;

export interface Label {
  readonly shownAt: number;
  readonly goneAt: number;
  readonly activeAt?: number;
  readonly kind: string;
  readonly subject: string | null;
  readonly sent: string;
  readonly meaning: 'allow' | 'deny' | 'other';
  readonly terminal?: TerminalState;
}

export function recordingPath(folder: string, file: string): string {
  return fileURLToPath(new URL(`../fixtures/recordings/${folder}/${file}`, import.meta.url));
}

export function loadCast(folder: string, name: string) {
  return parseCast(readFileSync(recordingPath(folder, `${name}.cast`), 'utf8'));
}

export function recordingsIn<Folder extends string>(folder: Folder) {
  const labels: Record<string, { prompts: Label[]; terminal?: TerminalState }> = JSON.parse(
    readFileSync(recordingPath(folder, 'labels.json'), 'utf8'),
  );
  return Object.entries(labels).map(([name, labelled]) => ({ folder, name, ...labelled }));
}
