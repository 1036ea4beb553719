import { startGeminiModel } from '../../support/models/gemini.js';
import { prepareGemini } from '../../support/real-agent.js';

export const tool = (name, input) => ({ tool: { name, input } });

export const GEMINI = {
  name: 'gemini',
  startModel: startGeminiModel,
  prepare: prepareGemini,
  skipFlags: ['--yolo'],
  headless: (message) => ['-p', message],
  read: (file_path) => tool('read_file', { file_path }),
  edit: (file_path, old_string, new_string) =>
    tool('replace', { file_path, old_string, new_string, instruction: 'Replace it.' }),
};
