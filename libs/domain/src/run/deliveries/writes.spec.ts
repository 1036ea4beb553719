import { isTerminalReport } from '../model/input.js';
import { reasonNotToType, reasonNotToWrite } from './write-preconditions.js';
import { findingFromLedger } from '../model/ledger.js';

describe("the runner's last word", () => {
  const prompt = { id: 'p', answered: false, typedOver: false };
  const now = { epoch: 2, process: 1, prompt };
  const write = { epoch: 2, process: 1, promptId: 'p' };

  it.each([
    [undefined, now, write],
    ['old_epoch', now, { ...write, epoch: 1 }],
    ['process_gone', { ...now, process: 2 }, write],
    ['process_gone', { ...now, process: null }, write],
    ['prompt_gone', { ...now, prompt: null }, write],
    ['prompt_gone', { ...now, prompt: { ...prompt, id: 'next' } }, write],
    ['typed_over', { ...now, prompt: { ...prompt, typedOver: true } }, write],
    ['already_answered', { ...now, prompt: { ...prompt, answered: true } }, write],
    ['prompt_open', now, { ...write, promptId: null }],
    [undefined, { ...now, prompt: { ...prompt, isSilent: true } }, { ...write, promptId: null }],
    [undefined, { ...now, prompt: null }, { ...write, promptId: null }],
  ])('on a write is %s (%#)', (objection, terminal, order) => {
    expect(reasonNotToWrite(terminal, order)).toBe(objection);
  });

  it('keeps a chat from a dialog that the supervisor had not seen, but not the keys of a holder', () => {
    const keys = { epoch: 2, process: 1, chatting: true, knownPromptId: null };
    expect(reasonNotToType({ ...now, time: 2 }, { ...keys, chatting: false, expiresAt: 1 })).toBe('fenced');
    expect(reasonNotToType(now, keys)).toBe('prompt_open');
    expect(reasonNotToType(now, { ...keys, knownPromptId: 'p' })).toBeUndefined();
    expect(reasonNotToType(now, { ...keys, chatting: false })).toBeUndefined();
    expect(reasonNotToType(now, { ...keys, chatting: false, epoch: 1 })).toBe('old_epoch');
  });
});

describe('the ledger', () => {
  const ledger = { id: 'l', boot: 'b' };
  const attempt = { deliveryId: 'd', at: 1 };

  it('proves what it noted, in any boot', () => {
    const entries = [attempt, { ...attempt, finding: { verdict: 'written' } }];
    expect(findingFromLedger(entries, ledger, { id: 'l', boot: 'later' })).toEqual({ verdict: 'written' });
  });

  it('proves nothing by an attempt alone', () => {
    expect(findingFromLedger([attempt], ledger, ledger).verdict).toBe('unknown');
  });

  it('proves by an absent entry only in the same ledger and boot', () => {
    expect(findingFromLedger([], ledger, ledger).verdict).toBe('not_written');
    expect(findingFromLedger([], ledger, undefined)).toEqual({ verdict: 'unknown', reason: 'other_ledger' });
    expect(findingFromLedger([], ledger, { id: 'l', boot: 'later' })).toEqual({
      verdict: 'unknown',
      reason: 'other_boot',
    });
  });
});

describe("a terminal's own replies", () => {
  it.each([
    '\x1b[I',
    '\x1b[O',
    '\x1b[12;40R',
    '\x1b[0n',
    '\x1b[?1;2c',
    '\x1b[>0;276;0c',
    '\x1b[?2026;2$y',
    '\x1b]11;rgb:0000/0000/0000\x1b\\',
    '\x1b[I\x1b[1;1R',
  ])('include %j', (reply) => expect(isTerminalReport(reply)).toBe(true));

  it.each([
    '',
    'y',
    '\x1b',
    '\x1b[A',
    '\x1b[Iy',
    'y\x1b[I',
    '\x1b[I\n',
    '\x1b[200~\x1b[I\x1b[201~',
    '\x1b[<0;1;1M',
    '\x1b]11;y\r\x07',
  ])('do not include %j', (keys) => expect(isTerminalReport(keys)).toBe(false));
});
