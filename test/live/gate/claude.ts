import { startAnthropicModel } from '../../support/models/anthropic.js';
import { prepareClaude } from '../../support/real-agent.js';

const tool = (name, input) => ({ tool: { name, input } });

export const CLAUDE = {
  name: 'claude',
  startModel: startAnthropicModel,
  prepare: prepareClaude,
  skipFlags: ['--allowedTools=Bash,Read'],
  headless: (message) => ['-p', message],
  read: (file_path) => tool('Read', { file_path }),
  edit: (file_path, old_string, new_string) => tool('Edit', { file_path, old_string, new_string }),
};
