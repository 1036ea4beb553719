// The keys that a plan file shares with a config's profiles.
import { z } from 'zod';
import { EFFORTS } from '#domain/run/model/plan';
import { text } from './values.js';
import { EXACT } from './yaml-coercer.js';

export const whole = z.int().meta(EXACT);

export const budget = z
  .strictObject({
    max_workers: whole,
    max_wall_seconds: whole,
    stall_seconds: whole,
    max_retries: whole,
    max_tokens: whole.describe('For the whole plan, cached ones included.'),
    max_tokens_per_task: whole,
    max_cost: text.describe('In dollars, as estimated.'),
  })
  .partial();

export const effort = z.enum(EFFORTS).describe('How much the model reasons, for an agent that can be told.');
