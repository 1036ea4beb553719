import { hash } from 'node:crypto';
import { HOLDING_HOOK_TIMEOUT_S as TIMEOUT_S } from '../common/callbacks/relay-command.js';

/**
 * Defines a hook for each event, and marks these and no others as trusted. With a wrong hash, Codex asks for their
 * review. The flags outrank whatever turns hooks off in the user's config, a profile or the project's config, and the
 * hooks in those files still run.
 */
export function hookFlags(hooks: readonly (readonly [event: string, command: string])[]): string[] {
  const definitions = hooks.map(
    ([event, command]) =>
      `hooks.${event}=[{hooks=[{type="command",command=${JSON.stringify(command)},timeout=${TIMEOUT_S}}]}]`,
  );
  const states = hooks.map(([event, command]) => {
    const name = event.replaceAll(/\B[A-Z]/g, '_$&').toLowerCase();
    const hook = { async: false, command, timeout: TIMEOUT_S, type: 'command' };
    const digest = hash('sha256', JSON.stringify({ event_name: name, hooks: [hook] }));
    return `"/<session-flags>/config.toml:${name}:0:0"={enabled=true,trusted_hash="sha256:${digest}"}`;
  });
  const settings = [...definitions, `hooks.state={${states.join(',')}}`];
  return ['--enable', 'hooks', ...settings.flatMap((setting) => ['-c', setting])];
}

/** Whether one of these `key=value` settings would replace this key of `hooks`. */
export function setsHooksKey(settings: readonly string[], key: string): boolean {
  return settings.some((setting) => new RegExp(String.raw`^\s*hooks(?:\.${key})?\s*=`).test(setting));
}
