import { CommanderError } from 'commander';
import { displayText } from '#domain/redaction/display';
import { Refusal } from '#domain/refusals';
import { describeError, describeFullDisk, errorCode } from '#platform/errors';

const USAGE_CODES = [
  'usage',
  'config_invalid',
  'request_invalid',
  'plan_invalid',
  'plan_not_approved',
  'plan_not_isolated',
  'plan_running',
  'nothing_to_resume',
];

/** Prints the error, and returns the exit code. */
export async function reportFailure(error: unknown, json: boolean): Promise<number> {
  if (error instanceof CommanderError && (error.exitCode === 0 || error.code === 'commander.help')) {
    return error.exitCode === 0 ? 0 : 2;
  }
  const { code, message, ...delivery } = await describeFailure(error);
  if (json) process.stdout.write(`${JSON.stringify({ error: { code, message, ...delivery } })}\n`);
  const about = 'deliveryId' in delivery ? ` (delivery ${String(delivery.deliveryId)})` : '';
  if (!json || !process.stdout.isTTY) process.stderr.write(`belay: ${code}: ${message}${about}\n`);
  return USAGE_CODES.includes(code) ? 2 : 1;
}

/** Any error but a refusal may quote the command line, and so is redacted. */
export async function describeFailure(error: unknown): Promise<{ code: string; message: string }> {
  const refusal = Refusal.from(error);
  if (refusal) return refusal.toJSON();
  const { Redactor, secretsIn } = await import('#domain/redaction/redactor');
  const message = displayText(new Redactor(secretsIn(process.env)).redact(describeError(error)), 4000);
  if (error instanceof CommanderError)
    return { code: 'usage', message: `${message.replace(/^error: /, '')}\nSee \`belay --help\`.` };
  if (describeFullDisk(error))
    return { code: 'failed', message: `A file cannot be written, because ${message}. Free some space, and try again.` };
  if (message.includes('uv_cwd'))
    return { code: 'failed', message: 'The current folder no longer exists. Change to one that does.' };
  const code = errorCode(error);
  return { code: typeof code === 'string' && /^[a-z_]+$/.test(code) ? code : 'failed', message };
}
