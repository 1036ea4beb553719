import type { LaunchBody, PlanBody } from '#contracts/api/http';
import { Refusal } from '#domain/refusals';

/** The refusal of a request that is over the limit. For a launch it names the largest thing in it. */
export function tooLarge({ config, plan, command, env = {}, params = {} }: Partial<LaunchBody & PlanBody>): Refusal {
  const parts: [string, unknown][] = [
    ...[config, plan].flatMap((file): [string, string][] => (file ? [[file.path, file.text]] : [])),
    ...Object.entries(env).map(([name, value]): [string, string] => [`the variable ${name}`, value]),
    ...Object.entries(params).map(([name, value]): [string, string] => [`the parameter ${name}`, value]),
    ...(command ? [['the command', command] satisfies [string, unknown]] : []),
  ];
  const [largest] = parts
    .map(([name, value]) => ({ name, kib: Math.ceil(Buffer.byteLength(JSON.stringify(value)) / 1024) }))
    .sort((one, other) => other.kib - one.kib);
  const refusal = new Refusal('request_too_large');
  if (!largest) return refusal;
  return new Refusal(
    refusal.code,
    `${refusal.message} The largest part of this one is ${largest.name}, at ${largest.kib} KiB. Make that smaller.`,
  );
}
