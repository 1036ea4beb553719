import { menuPlan } from '#terminal/menus/menu-plan';
import { operateMenu } from '../../dist/apps/runner/src/keyboard/operate-menu.js';

const LABELS = ['a', 'b', 'c', 'd', 'e'];
const KEYS = { previous: 'up', next: 'down', tick: 'space', confirm: 'enter' };

/** A list that may scroll, go round or have boxes. It takes its keys in order, but late, and now and then drops one. */
export class FakeMenu {
  #pending = [];

  constructor(agent) {
    const { chance } = agent.world;
    this.agent = agent;
    this.labels = LABELS.filter(() => chance.odds(0.8)).concat('last');
    this.rows = chance.pick([3, 6]);
    this.wraps = chance.odds(0.5);
    this.multiple = chance.odds(0.3);
    this.focus = chance.between(0, this.labels.length - 1);
    this.ticked = new Set(this.multiple ? this.#shown().flatMap(({ label }) => (chance.odds(0.3) ? label : [])) : []);
    const options = this.#shown().map(({ label, checked }) => ({ label, checked }));
    this.listed = { options, multiple: this.multiple, hasMore: this.labels.length > this.rows };
  }

  /** The one step that gives this answer, through the runner's own code. `confirm` is handed what the menu then holds. */
  stepFor(answer, confirm) {
    const { agent } = this;
    const { dialog, life, world } = agent;
    const terminal = {
      read: async () => {
        await agent.refresh();
        return agent.alive && agent.dialog === dialog
          ? { ...this.listed, options: this.#shown(), keys: KEYS }
          : undefined;
      },
      press: async (key) => {
        if (life.dead) return new Promise(() => undefined);
        if (!world.faulty('deaf')) this.#pending.push(key);
        agent.after(world.chance.between(1, world.chance.odds(0.9) ? 30 : 900), () => this.#takeKey());
        return 'all';
      },
      confirm: () => {
        while (this.#pending.length > 0) this.#takeKey();
        return confirm(this.multiple ? [...this.ticked] : [this.labels[this.focus]]);
      },
    };
    const send = () => {
      if (life.dead) return new Promise(() => undefined);
      world.witness.wrote(agent, { movesOnly: true }, { taken: 'none', whole: false })();
      return operateMenu(menuPlan(answer, this.listed), terminal, life);
    };
    return { afterMs: 0, send };
  }

  #shown() {
    const { labels, rows, focus, multiple, ticked } = this;
    const first = Math.max(0, Math.min(focus - 1, labels.length - rows));
    return labels.slice(first, first + rows).map((label) => ({
      label,
      focused: label === labels[focus],
      checked: multiple ? (ticked?.has(label) ?? false) : undefined,
    }));
  }

  #takeKey() {
    const key = this.#pending.shift();
    const { length, [this.focus]: label } = this.labels;
    if (key === KEYS.tick && !this.ticked.delete(label)) this.ticked.add(label);
    const next = this.focus + ({ up: -1, down: 1 }[key] ?? 0);
    this.focus = this.wraps ? (next + length) % length : Math.max(0, Math.min(next, length - 1));
  }
}
