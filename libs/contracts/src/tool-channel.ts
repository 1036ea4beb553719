// What `belay mcp` posts to the runner that launched its agent. It names no caller: the address is that process's own.

export type ToolRequest =
  | { readonly method: 'list' }
  /** `id` is new for each call, and the same if the next runner is given that call again. */
  | { readonly method: 'call'; readonly id: string; readonly name: string; readonly arguments: unknown };

export interface ListedTool {
  readonly name: string;
  readonly description: string;
  readonly inputSchema: { readonly type: 'object' };
  readonly annotations: { readonly readOnlyHint: boolean };
}

export interface ToolList {
  readonly tools: readonly ListedTool[];
}

export interface ToolResult {
  readonly text: string;
  readonly isError: boolean;
}
