import { resolve } from 'node:path';
import fc from 'fast-check';
import { loadCast, RECORDED_AGENTS, recordingsIn } from '../../../../test/support/recordings.js';
import { adapterNamed } from '../../../../test/support/adapters.js';
import { parseCast } from './cast.js';
import { play } from './playback.js';

const PERMISSIONS = ['command', 'edit', 'write', 'read', 'fetch', 'mcp'];
/** A dialog can be recognised before its last cell is drawn. */
const EARLY_S = 0.75;
const AGENTS = RECORDED_AGENTS.flatMap(recordingsIn);
const PROGRAMS = recordingsIn('unix');

const family = (kind) => (kind === 'write' ? 'edit' : kind);

function playProgram({ name, prompts, terminal }, cast = loadCast('unix', name)) {
  const busy = { echo: true, canonical: true, reading: 'no' };
  const waitingAt = (s) => prompts.findLast(({ shownAt, goneAt }) => s >= shownAt - 0.01 && s < goneAt)?.terminal;
  return play(cast, adapterNamed('generic'), { stateAt: (ms) => terminal ?? waitingAt(ms / 1000) ?? busy }).detections;
}

describe('recordings of real agents', () => {
  it.each(AGENTS)('$folder $name: each prompt is seen once, for what it is', ({ folder, name, prompts }) => {
    const cast = loadCast(folder, name);
    // A dialog that is drawn disabled is raised again once it takes keys.
    const labels = prompts.flatMap((label) =>
      label.activeAt
        ? [
            { ...label, disabled: true },
            { ...label, shownAt: label.activeAt },
          ]
        : [label],
    );
    const { detections } = play(cast, adapterNamed(folder));
    expect(detections).toHaveLength(labels.length);

    for (const [index, { atMs, goneAtMs, question, keys }] of detections.entries()) {
      const label = labels[index];
      expect(atMs / 1000).toBeGreaterThan(label.shownAt - EARLY_S);
      expect(atMs / 1000).toBeLessThan(label.goneAt);
      expect((goneAtMs ?? 0) / 1000).toBeLessThan(label.goneAt + 1);
      expect(family(question.kind)).toBe(family(label.kind));
      if (!PERMISSIONS.includes(label.kind)) {
        expect(question.exact ? question.subject : undefined).toBe(label.menu?.question);
        expect(question.menu?.options.map((option) => option.label)).toEqual(label.menu?.options);
        if (label.kind === 'question' || label.kind === 'other') expect(question.choices).toEqual([]);
        continue;
      }
      expect(keys).toEqual({ allow: label.disabled ? undefined : folder === 'opencode' ? '\r' : '1', deny: '\x1b' });
      const short =
        label.kind === 'command' && !label.subject.includes('\n') && label.subject.length * 2 < cast.size.cols;
      if (short) expect(question.exact).toBe(true);
      if (!question.exact) continue;
      if (label.kind === 'mcp') expect(question.subject).toContain(label.subject.split('__').at(-1));
      else if (label.kind === 'command' || label.kind === 'fetch') expect(question.subject).toBe(label.subject);
      else expect(resolve('/tmp/demo/project', question.subject)).toBe(label.subject);
    }
  });
});

describe('recordings of ordinary programs', () => {
  it.each(PROGRAMS)("$name: each prompt is seen once, given the kernel's state", (recording) => {
    const detections = playProgram(recording);
    expect(detections).toHaveLength(recording.prompts.length);
    for (const [index, { question, keys }] of detections.entries()) {
      const { kind, terminal, sent, meaning } = recording.prompts[index];
      expect(question.kind === 'credential').toBe(kind === 'credential' && !terminal.echo);
      // A German rm takes y as well as j, and its bare question shows neither.
      const typed = recording.name === 'locale-de-rm' ? 'y' : sent.trim();
      if (keys[meaning]) expect(keys[meaning].trim()).toBe(typed);
    }
  });
});

describe('chunking', () => {
  function cut(cast, sizes) {
    let turn = 0;
    const events = cast.events.flatMap((event) => {
      if (event.type !== 'output') return [event];
      const pieces = [];
      for (let at = 0; at < event.bytes.length; at += pieces.at(-1).bytes.length) {
        pieces.push({ ...event, bytes: event.bytes.subarray(at, at + sizes[turn++ % sizes.length]) });
      }
      return pieces;
    });
    return { ...cast, events };
  }

  const sizes = fc.array(fc.oneof(fc.integer({ min: 1, max: 8 }), fc.integer({ min: 1, max: 600 })), { minLength: 1 });

  it.each(RECORDED_AGENTS)('does not change the prompts of %s', (folder) => {
    const property = fc.property(
      fc.constantFrom(...recordingsIn(folder).map(({ name }) => name)),
      sizes,
      (name, by) => {
        const cast = loadCast(folder, name);
        expect(play(cut(cast, by), adapterNamed(folder))).toEqual(play(cast, adapterNamed(folder)));
      },
    );
    fc.assert(property, { seed: 20261225, numRuns: 15, examples: [1, 7, 64].map((size) => ['shell-allow', [size]]) });
  });

  it('does not change the prompts of ordinary programs', () => {
    const property = fc.property(fc.constantFrom(...PROGRAMS), sizes, (recording, by) => {
      const cast = loadCast('unix', recording.name);
      const played = (it) => play(it, adapterNamed('generic'));
      expect(played(cut(cast, by))).toEqual(played(cast));
    });
    fc.assert(property, { seed: 20261225, numRuns: 150 });
  });
});

describe('a recording', () => {
  const header = '{"version":2,"width":80,"height":24}\n';

  it('may count time from one event to the next, as version 3 does', () => {
    const cast = parseCast('{"version":3,"term":{"cols":20,"rows":5}}\n# note\n[1,"o","a"]\n[0.5,"r","30x6"]\n');
    expect(cast.size).toEqual({ cols: 20, rows: 5 });
    expect(cast.events[1]).toEqual({ atMs: 1500, type: 'resize', size: { cols: 30, rows: 6 } });
  });

  it.each([undefined, 2])('may be one document, as version 1 is, indented by %s', (indent) => {
    const stdout = [
      [1, 'a'],
      [0.5, 'b'],
    ];
    const { size, events } = parseCast(JSON.stringify({ version: 1, width: 20, height: 5, stdout }, null, indent));
    expect([size, events[1]]).toEqual([
      { cols: 20, rows: 5 },
      { atMs: 1500, type: 'output', bytes: Buffer.from('b') },
    ]);
  });

  it('may end in half a line', () => {
    expect(parseCast(`${header}[1,"o","a"]\n[2,"o","b`).events).toHaveLength(1);
  });

  it.each([
    ['', 'line 1'],
    ['{"version":1,"width":80,"height":24,"stdout":[[1]]}', 'frame 1'],
    ['{"version":2,"width":1e9,"height":24}', 'line 1'],
    [`${header}[1,"o"]\n`, 'line 2'],
    [`${header}[1,"o","a"]\n[2,"r","0x0"]\n`, 'line 3'],
  ])('is refused by the line at fault: %j', (text, line) => {
    expect(() => parseCast(text)).toThrow(line);
  });
});
