import { jest } from '@jest/globals';
import { systemClock } from '#platform/system';
import { READER_LEASE_MS, OutputBuffer } from './output-buffer.js';

const MIB = 2 ** 20;
let held;

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

function bufferOf({ followed }) {
  held = false;
  return new OutputBuffer(
    systemClock,
    { drawing: () => 'the screen', size: () => ({ cols: 80, rows: 24 }), holdOutput: (now) => (held = now) },
    followed,
  );
}

async function read(buffer, from, follower = false) {
  const output = await buffer.read({ from, follower, knownExit: 0 });
  return { ...output, text: Buffer.from(output.base64, 'base64').toString() };
}

function flood(buffer, bytes) {
  for (let sent = 0; sent < bytes; sent += 4096) buffer.append(Buffer.alloc(4096, 'x'));
}

it('gives a new viewer the screen, and then what follows it from any offset', async () => {
  const buffer = bufferOf({ followed: false });
  buffer.append(Buffer.from('unwatched'));
  const first = await read(buffer, null);
  expect(first).toMatchObject({ text: 'the screen', redrawn: true });
  const next = read(buffer, first.offset);
  buffer.append(Buffer.from('abc'));
  buffer.append(Buffer.from('def'));
  expect((await next).text).toBe('abcdef');
  expect((await read(buffer, first.offset + 4)).text).toBe('ef');
});

it('gives a viewer that fell behind a fresh screen, and never slows the agent for it', async () => {
  const buffer = bufferOf({ followed: false });
  const { offset } = await read(buffer, null);
  flood(buffer, 2 * MIB);
  expect(held).toBe(false);
  expect(await read(buffer, offset)).toMatchObject({ text: 'the screen', redrawn: true, offset: 2 * MIB });
});

it('holds the agent for the terminal that launched it, which loses nothing and gets the exit last', async () => {
  const buffer = bufferOf({ followed: true });
  flood(buffer, 2 * MIB);
  buffer.processEnded({ process: 1, exitCode: 0, signal: null });
  expect(held).toBe(true);
  let [bytes, output] = [0, { offset: 0 }];
  while (!output.exit) bytes += (output = await read(buffer, output.offset, true)).text.length;
  expect([bytes, held]).toEqual([2 * MIB, false]);
});

it('lets the agent go on, and keeps nothing, once that terminal is gone', () => {
  const buffer = bufferOf({ followed: true });
  flood(buffer, MIB);
  jest.advanceTimersByTime(READER_LEASE_MS);
  expect([held, buffer.isWatched]).toEqual([false, false]);
});

it('gives a large screen in pieces of the moment when it was asked for, and anew to whoever comes back too late', async () => {
  let letter = 'a';
  const buffer = new OutputBuffer(systemClock, { drawing: () => letter.repeat(MIB), size: () => ({}) }, false);
  const next = ({ more }) => buffer.read({ from: null, follower: false, knownExit: 0, more });
  const [prompt, late] = [await next({}), await next({})];
  letter = 'b';
  const rest = await next(prompt);
  expect(Buffer.from(prompt.base64 + rest.base64, 'base64').equals(Buffer.alloc(MIB, 'a'))).toBe(true);
  expect([prompt.base64.length < MIB, rest.redrawn, rest.more]).toEqual([true, false, undefined]);
  jest.advanceTimersByTime(READER_LEASE_MS);
  const { redrawn, base64 } = await next(late);
  expect([redrawn, atob(base64.slice(0, 4))]).toEqual([true, 'bbb']);
});
