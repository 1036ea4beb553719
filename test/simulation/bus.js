import { Refusal } from '#domain/refusals';

const copy = (value) => (value === undefined ? undefined : JSON.parse(JSON.stringify(value)));
const REFUSABLE = [
  'Started',
  'NotStarted',
  'ActivityChanged',
  'Exited',
  'OutputKept',
  'WorkCommitted',
  'HookRan',
  'PromptChecked',
];

/** Requests and replies that are lost, delayed, repeated and so reordered. */
export class Bus {
  #isMalformed = new Map();

  constructor(world) {
    this.world = world;
  }

  /**
   * A caller's view of a service. `locate` gives the process that a request finds when it arrives, if any.
   * People's requests are not repeated, because the gateway never repeats one.
   */
  link(caller, service, locate, { repeats = true } = {}) {
    const methods = Object.entries(service.timeoutsMs).map(([method, timeoutMs]) => [
      method,
      (request) =>
        new Promise((resolve, reject) => {
          const cancel = caller.after(timeoutMs, () => reject(new Refusal(service.unavailable)));
          const reply = (settle) => (value) => this.#carry(caller, () => (cancel(), settle(value)));
          const sent = { request: copy(request), givenUpAt: caller.now() + timeoutMs };
          const arrive = () => this.#serve(locate(), method, sent, reply(resolve), reply(reject));
          if (caller.dead) return;
          this.#carry(this.world.time, arrive);
          if (repeats && this.world.faulty('repeat')) this.#carry(this.world.time, arrive);
        }),
    ]);
    return Object.fromEntries(methods);
  }

  #serve(target, method, { request, givenUpAt }, resolve, reject) {
    target?.life.after(0, async () => {
      if (method === 'facts' && this.#isRefused(request)) return reject(new Refusal('request_invalid'));
      target.observe?.(method, request, givenUpAt);
      try {
        const reply = await target.service[method](request);
        if (!target.life.dead) resolve(copy(reply));
      } catch (error) {
        if (error instanceof Refusal) reject(error);
        else this.world.fail(`${method} threw ${error.stack}`);
      }
    });
  }

  /** A fact is found malformed when it is first seen, and then for good. */
  #isRefused({ hosting, first, facts }) {
    return facts.some(({ type }, index) => {
      if (!REFUSABLE.includes(type)) return false;
      const key = `${hosting} ${first + index}`;
      if (!this.#isMalformed.has(key)) this.#isMalformed.set(key, this.world.faulty('malformedFact'));
      return this.#isMalformed.get(key);
    });
  }

  #carry(to, arrive) {
    const { chance } = this.world;
    if (this.world.faulty('loss') || this.world.isDown('bus')) return;
    to.after(this.world.faulty('delay') ? chance.between(20, 12_000) : chance.between(0, 3), arrive);
  }
}
