import { dirname } from 'node:path';
import { startGeminiModel } from '../../support/models/gemini.js';
import { prepareGemini } from '../../support/real-agent.js';

export const tool = (name, input) => ({ tool: { name, input } });

export const GEMINI = {
  name: 'gemini',
  startModel: startGeminiModel,
  prepare: prepareGemini,
  skipFlags: ['--yolo'],
  headless: (message) => ['-p', message],
  // Gemini refuses `read_file` of a `.env` by itself, before any hook. Its search goes on to the hook.
  read: (file_path) =>
    file_path.endsWith('/.env')
      ? tool('grep_search', { pattern: '.', dir_path: dirname(file_path), include_pattern: '.env' })
      : tool('read_file', { file_path }),
  edit: (file_path, old_string, new_string) =>
    tool('replace', { file_path, old_string, new_string, instruction: 'Replace it.' }),
};
