import { type AuditEntry, instantOf, KINDS, SCHEMA_VERSION, SENSITIVE_SUMMARY } from './entry.js';

const MCP = ['mcp_server', 'mcp_tool', 'mcp_params'];
const PERSON = ['operator', 'role', 'conn_id'];
const EXIT = ['exit_code', 'failed'];

/** The metadata that each kind may hold, by the start of its name. */
const METADATA: readonly (readonly [string, readonly string[]])[] = [
  ['session_finished', EXIT],
  ['event_detected', [...EXIT, ...MCP]],
  ['policy_evaluated', ['automatic', 'effective_action', 'proposed_action', 'mode']],
  ['decision', [...PERSON, 'active', 'approved_by', ...MCP]],
  ['delivery', [...PERSON, 'active', 'approved_by', ...MCP]],
  ['attach_', [...PERSON, 'active']],
  ['control_', [...PERSON, 'target_operator', 'target_conn_id']],
  ['recording_', ['recording_id', 'input_recorded', 'redacted', 'bytes', 'frames', 'truncated', 'operator', 'role']],
];

/** These kinds concern what people type, so they may have no free text, which could leak it. */
const KIND_WITHOUT_TEXT = /^(?:operator_input$|attach_|control_|recording_)/;

/** Applies Relayer's checks to entries in the order they were written. Its memory grows only with the runs. */
export class EntryChecker {
  private readonly runs = new Map<string, { readonly sequence: number; readonly instant: bigint | undefined }>();

  get runCount(): number {
    return this.runs.size;
  }

  /** `resumes` excuses a run that does not begin at 1, as when rotation has deleted its start. */
  issuesOf(entry: AuditEntry, resumes = false): string[] {
    return [...issuesOfShape(entry), ...this.issuesOfOrder(entry, resumes)];
  }

  private *issuesOfOrder(entry: AuditEntry, resumes: boolean): Generator<string> {
    if (!entry.run_id) return;
    const before = this.runs.get(entry.run_id);
    const expected = (before?.sequence ?? 0) + 1;
    const { sequence = expected } = entry;
    const instant = instantOf(entry);
    this.runs.set(entry.run_id, { sequence, instant: instant ?? before?.instant });
    if (sequence !== expected) {
      if (before) yield `Its sequence is ${sequence}, where ${expected} should follow.`;
      else if (!resumes) yield `Its run begins at sequence ${sequence}, not at 1.`;
    }
    if (instant !== undefined && before?.instant !== undefined && instant < before.instant) {
      yield 'Its time is before that of the entry before it in its run.';
    }
  }
}

function* issuesOfShape(entry: AuditEntry): Generator<string> {
  const { kind = '', summary } = entry;
  if (entry.schema_version !== SCHEMA_VERSION) yield `Its schema_version is not ${SCHEMA_VERSION}.`;
  for (const field of ['entry_id', 'run_id', 'timestamp', 'sequence'] as const) {
    if (entry[field] === undefined || entry[field] === '') yield `It has no ${field}.`;
  }
  if (entry.timestamp && instantOf(entry) === undefined) yield 'Its timestamp is not a time in RFC 3339 form.';
  if (!KINDS.includes(kind)) {
    yield 'Its kind is missing or unknown.';
    return;
  }
  if (KIND_WITHOUT_TEXT.test(kind)) {
    const text = (['summary', 'event_id', 'rule'] as const).filter((field) => entry[field]);
    if (text.length > 0)
      yield `It has free text in ${text.join(' and ')}, which an entry of kind ${kind} may not have.`;
  } else if (entry.decision_by === 'human' && summary && summary !== SENSITIVE_SUMMARY) {
    yield "It has a summary, which a person's entry may not have.";
  }
  const [, allowed = []] = METADATA.find(([start]) => kind.startsWith(start)) ?? [];
  if (Object.keys(entry.metadata ?? {}).some((key) => !allowed.includes(key))) {
    yield `It has metadata that an entry of kind ${kind} may not have.`;
  }
}
