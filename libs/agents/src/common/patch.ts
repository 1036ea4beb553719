const PATCHED_PATH = /^\s*\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.*)$/gm;

/** The files that a patch names, in the format of OpenAI's `apply_patch` tool. */
export function patchedPaths(patch: string): string[] {
  return [...patch.matchAll(PATCHED_PATH)].map(([, path = '']) => path.trim());
}
