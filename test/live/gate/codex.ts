import { startResponsesModel } from '../../support/models/openai-responses.js';
import { prepareCodex } from '../../support/real-agent.js';

export const tool = (name, input) => ({ tool: { name, input } });

export const CODEX = {
  name: 'codex',
  startModel: startResponsesModel,
  prepare: prepareCodex,
  skipFlags: ['--dangerously-bypass-approvals-and-sandbox'],
  headless: (message) => ['exec', message],
  // Its only tool that reads a file, other than the shell.
  read: (path) => tool('view_image', { path }),
  edit: (path, before, after) => {
    const prefix = path.endsWith('.js') ? '// ' : '';
    const change = `-${prefix}${before}\n+${prefix}${after}`;
    return tool('apply_patch', `*** Begin Patch\n*** Update File: ${path}\n@@\n${change}\n*** End Patch\n`);
  },
};
