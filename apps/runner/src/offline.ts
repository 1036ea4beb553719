// The parts of the runner that work without a running service. Importing this file loads neither Nest nor a native module.
export { hardenProcess } from './pty/process-hardening.js';
export { projectOf } from './workspaces/project.js';
export { resolvePathsOf } from './workspaces/resolve-paths.js';

/** Loaded on demand, so that `belay policy check` starts without the code for git. */
export const loadWorktrees = () => import('./workspaces/worktrees.js');
export const loadSandboxProbe = () => import('./sandbox/probe.js');
export const loadIsolatedHook = () => import('./hooks/isolated-hook.js');
export const loadNotebook = () => import('./notes/notebook.js');
export const loadNoteFolder = () => import('./notes/note-folder.js');
export const loadRunAgain = () => import('./keeper/run-again.js');
