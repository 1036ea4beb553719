export class ConfigError extends Error {
  override readonly name = 'ConfigError';

  constructor(
    message: string,
    readonly code: 'config_invalid' | 'plan_invalid' = 'config_invalid',
  ) {
    super(message);
  }
}
