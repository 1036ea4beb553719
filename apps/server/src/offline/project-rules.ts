import type { DataFolder } from '#platform/data-folder';
import { ProjectRuleStore } from '../../../supervisor/src/offline.js';
import { rememberedFile } from '../documents/document-file.js';

/** The supervisor's store of remembered rules on the data folder, for when no server is up. */
export function offlineProjectRules(data: DataFolder): ProjectRuleStore {
  return new ProjectRuleStore(rememberedFile(data));
}
