import type { LaunchSpec } from '#domain/launch';
import { objectIn } from '../common/json.js';
import { isAtLeast } from '../common/versions.js';
import { allSettings, type UsersSettings } from './hooks-off.js';

/** The first release that was seen to block a call when it may not send the hook, and not only when sending fails. */
const BLOCKS_UNSENT_SINCE = '2.1.358';

/**
 * Whether Claude would send an `http` hook straight to loopback. Such a hook saves starting two processes for each
 * call. Use it only for a headless job: in a terminal the user can turn on Claude's own sandbox at any time, which may
 * stop the hook from being sent, and so block every call.
 */
export async function canPostHooks(
  { cwd, env }: LaunchSpec,
  version: string | undefined,
  users: UsersSettings,
): Promise<boolean> {
  if (!isAtLeast(version, BLOCKS_UNSENT_SINCE)) return false;
  const all = await allSettings(cwd, users);
  const variables = [env, ...all.map((settings) => objectIn(settings?.env))].flatMap(Object.keys);
  return (
    !variables.some((name) => /^(?:https?|all)_proxy$/i.test(name)) &&
    !all.some((settings) => settings?.allowedHttpHookUrls !== undefined || objectIn(settings?.sandbox).enabled)
  );
}
