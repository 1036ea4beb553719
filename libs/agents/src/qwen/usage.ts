import { objectIn } from '../common/json.js';
import { countIn } from '../common/usage-listener.js';
import type { UsageFormat } from '../common/usage/usage-files.js';
import { responseIn } from '../gemini/usage.js';

/** Qwen copies its telemetry of each reply into the transcript, that of its sub-agents and side requests too. */
export const QWEN_TRANSCRIPT: UsageFormat = {
  marks: ['qwen-code.api_response'],
  read({ subtype, systemPayload }, { isOld }) {
    const event = objectIn(objectIn(systemPayload).uiEvent);
    if (isOld || subtype !== 'ui_telemetry' || event['event.name'] !== 'qwen-code.api_response') return [];
    // Whether the output includes the reasoning depends on the provider, but the total always does.
    const outputTokens = countIn(countIn(event.total_token_count) - countIn(event.input_token_count));
    const reply = responseIn(event);
    return [{ ...reply, outputTokens: outputTokens || reply.outputTokens }];
  },
};
