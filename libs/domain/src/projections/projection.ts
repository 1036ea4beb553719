import type { Envelope } from '../run/model/envelope.js';
import type { Run } from '../run/model/state.js';

/**
 * A read model. It is given a run's events in order, each with the run before and after it. `before` is undefined for
 * the first event. It either returns what each event adds to a stream, such as a line of the timeline, or returns
 * nothing and keeps a result that is read afterwards.
 */
export interface Projection<Output = void> {
  handle(event: Envelope, before: Run | undefined, after: Run): Output;
}

/** Sends each output of a projection to `receive`. */
export function pipe<Output>(
  projection: Projection<Output | undefined>,
  receive: (output: Output, after: Run) => void,
): Projection {
  return {
    handle(event, before, after) {
      const output = projection.handle(event, before, after);
      if (output !== undefined) receive(output, after);
    },
  };
}
