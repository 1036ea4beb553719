import { z } from 'zod';
import type { Price } from '#domain/run/model/usage';
import { text } from './values.js';

const PRICES_MAX = 200;

const dollars = z.number().min(0).max(1_000_000);

const price = z
  .strictObject({
    model: text.max(200).describe('As `belay usage --by model` names it. `*` stands for any text.'),
    input: dollars,
    output: dollars,
    cache_read: dollars,
    cache_write: dollars.optional().describe('As `input`, unless set.'),
  })
  .transform(({ cache_read, cache_write, ...rest }): Price => ({
    ...rest,
    cacheRead: cache_read,
    cacheWrite: cache_write ?? rest.input,
  }));

export const prices = z
  .array(price)
  .max(PRICES_MAX)
  .describe("Dollars for a million tokens. The first that matches a model outranks the agent's own estimate.");
