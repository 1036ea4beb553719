export type Cancel = () => void;

/** Time as a port, so that recordings and the simulation can run without waiting. */
export interface Clock {
  /** Milliseconds since the epoch. */
  now(): number;
  after(ms: number, action: () => void): Cancel;
}

export function sleep(clock: Clock, ms: number): Promise<void> {
  return new Promise((resolve) => clock.after(ms, resolve));
}

/** Randomness as a port, so that a simulation can be repeated from its seed. */
export interface Entropy {
  /** Lower-case letters and digits that cannot be guessed. */
  token(length: number): string;
  uuid(): string;
}
