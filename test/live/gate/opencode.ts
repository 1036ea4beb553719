import { startChatModel } from '../../support/models/openai-chat.js';
import { prepareOpenCode } from '../../support/real-agent.js';

export const tool = (name, input) => ({ tool: { name, input } });

export const OPENCODE = {
  name: 'opencode',
  startModel: startChatModel,
  prepare: prepareOpenCode,
  skipFlags: ['--auto'],
  headless: (message) => ['run', message],
  read: (filePath) => tool('read', { filePath }),
  edit: (filePath, oldString, newString) => tool('edit', { filePath, oldString, newString }),
};
