import { kindOfKeys } from './input.js';
import { plainKeys } from './plain-keys.js';

it.each([
  ['\x1b[93;5u', '\x1d'],
  ['\x1b[93;133:1u', '\x1d'],
  ['\x1b[1098::93;5u', '\x1d'],
  ['\x1b[27;5;93~', '\x1d'],
  ['\x1b[27;6;93~', '\x1d'],
  ['\x1b[122;5u\x1b[122;5:3u', '\x1a'],
  ['\x1b[57441;2u\x1b[49:33;2u\x1b[97;2u\x1b[97;65u\x1b[101;;233u', '!AAé'],
  ['\x1b[57414u\x1b[127u', '\r\x7f'],
  ['\x1b[1;129B\x1b[1;1:3B\x1b[5;1:2~', '\x1b[B\x1b[5~'],
])('reads %j as %j', (keys, plain) => expect(plainKeys(keys)).toBe(plain));

it.each(['\x1b[13;2u', '\x1b[27;2;13~', '\x1b[99;6u', '\x1b[1;5C', '\x1b[200~a\x1b[201~', '\x1b[<0;1;1M'])(
  'leaves %j as it is',
  (keys) => expect(plainKeys(keys)).toBe(keys),
);

it.each([
  ['\x1b[27;129u', 'cancel'],
  ['\x1b[99;133:1u', 'cancel'],
  ['\x1b[27;5;99~', 'cancel'],
  ['\x1b[27;1;121u', 'typing'],
  ['\x1b[121;1:3u\x1b[27u', 'typing'],
  ['\x1b[13u', 'typing_with_enter'],
  ['\x1b[13;2u', 'typing'],
  ['one\rtw', 'typing'],
])('takes %j for %s', (keys, kind) => expect(kindOfKeys(keys)).toBe(kind));
