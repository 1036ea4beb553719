import { partsOf, sendJson, serveModel, type Part, type ScriptedModel, type Step } from '../scripted-model.js';

interface Schema {
  readonly type?: string;
  readonly enum?: readonly unknown[];
  readonly properties?: Readonly<Record<string, Schema>>;
}

interface GenerateRequest {
  readonly tools?: readonly { readonly functionDeclarations?: readonly { readonly name: string }[] }[];
  readonly generationConfig?: { readonly responseJsonSchema?: Schema; readonly responseSchema?: Schema };
}

const SHELL_TOOL = 'run_shell_command';
/** A number is 0, since Gemini ends a long turn if the model is confident that it is in a loop. */
const BLAND: Record<string, unknown> = { array: [], boolean: false, integer: 1, number: 0 };

/** A stand-in for the Gemini API. Steps are played once, in order, and side requests use up none. */
export function startGeminiModel(script: readonly Step[]): Promise<ScriptedModel> {
  const steps = [...script];
  const pickStep = ({ tools = [], generationConfig = {} }: GenerateRequest): Step => {
    const schema = generationConfig.responseJsonSchema ?? generationConfig.responseSchema;
    if (schema) return { say: JSON.stringify(blandest(schema)) };
    const isTurn = tools.some((tool) => tool.functionDeclarations?.length);
    return isTurn ? (steps.shift() ?? { say: 'Script finished.' }) : { say: 'Scripted run' };
  };
  return serveModel(async ({ route, body }, response, charge) => {
    const method = /:(streamGenerateContent|generateContent|countTokens)$/.exec(route)?.[1];
    if (!method) return sendJson(response, 404, { error: { code: 404, message: route } });
    if (method === 'countTokens') return sendJson(response, 200, { totalTokens: 10 });
    const parts = (await partsOf(pickStep(body as GenerateRequest))).map(toPart);
    const { inputTokens, outputTokens, cacheReadTokens } = charge();
    const reply = {
      candidates: [{ index: 0, content: { role: 'model', parts }, finishReason: 'STOP' }],
      usageMetadata: {
        promptTokenCount: inputTokens + cacheReadTokens,
        cachedContentTokenCount: cacheReadTokens,
        candidatesTokenCount: outputTokens - 20,
        thoughtsTokenCount: 20,
        totalTokenCount: inputTokens + cacheReadTokens + outputTokens,
      },
    };
    if (method === 'generateContent') return sendJson(response, 200, reply);
    response.writeHead(200, { 'content-type': 'text/event-stream' }).end(`data: ${JSON.stringify(reply)}\n\n`);
  });
}

/** Routing and next-speaker checks ask for JSON of a given shape. */
function blandest({ type = '', enum: members, properties = {} }: Schema): unknown {
  if (members) return members[0];
  if (type.toLowerCase() !== 'object') return BLAND[type.toLowerCase()] ?? 'scripted';
  return Object.fromEntries(Object.entries(properties).map(([key, schema]) => [key, blandest(schema)]));
}

function toPart(part: Part): object {
  const call = (name: string, args: object) => ({ functionCall: { name, args } });
  if ('say' in part) return { text: part.say };
  if ('shell' in part) return call(SHELL_TOOL, { command: part.shell, dir_path: part.folder });
  if ('write' in part) return call('write_file', { file_path: part.write.path, content: part.write.content });
  return call(part.tool.name, part.tool.input ?? {});
}
