/** An error for the person who ran a command or a server. Its message names the cause and the fix. */
export class Failure extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}
