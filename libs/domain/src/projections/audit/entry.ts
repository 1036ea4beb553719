export const SCHEMA_VERSION = 1;

export const KINDS = [
  ...['run_started', 'run_finished', 'session_started', 'session_finished', 'supervision_finished', 'session_cleanup'],
  ...['event_detected', 'event_withdrawn', 'policy_evaluated', 'decision', 'delivery', 'operator_input'],
  ...['attach_started', 'attach_finished', 'backend_error'],
  ...['control_requested', 'control_granted', 'control_declined', 'control_released', 'control_forced'],
  ...['recording_started', 'recording_finished', 'recording_exported', 'recording_deleted'],
];

/** Relayer's text fields, in the order that it writes them. Belay adds the last two. */
export const TEXT_FIELDS = [
  ...(['timestamp', 'entry_id', 'run_id', 'kind', 'session_id', 'agent_id', 'backend', 'adapter'] as const),
  ...(['event_id', 'event_type', 'risk', 'rule', 'decision', 'decision_by', 'operator', 'outcome', 'reason'] as const),
  ...(['summary', 'subject', 'delivery_id'] as const),
];

/** A line of Relayer's audit journal. Every field is optional, so that `audit verify` can report one that is missing. */
export type AuditEntry = Readonly<Partial<Record<(typeof TEXT_FIELDS)[number], string>>> & {
  readonly schema_version?: number;
  readonly sequence?: number;
  /** The `seq` of the event in Belay's journal that the entry was made from. */
  readonly journal_seq?: number;
  readonly sensitive?: boolean;
  readonly metadata?: Readonly<Record<string, string>>;
};

/** Replaces the summary of a sensitive entry. */
export const SENSITIVE_SUMMARY = 'sensitive_event';

export type ParsedEntry = { readonly entry: AuditEntry } | { readonly problem: string };

const TYPES: Readonly<Record<string, string>> = {
  ...Object.fromEntries(TEXT_FIELDS.map((field) => [field, 'string'])),
  schema_version: 'number',
  sequence: 'number',
  journal_seq: 'number',
  sensitive: 'boolean',
};

/** A problem never quotes the line, since the file may hold secrets. */
export function readEntry(line: string): ParsedEntry {
  let value: unknown;
  try {
    value = JSON.parse(line, line.includes('null') ? (_, member: unknown) => member ?? undefined : undefined);
  } catch {
    return { problem: 'It is not valid JSON.' };
  }
  if (!isObject(value) || !('kind' in value || 'schema_version' in value)) {
    return { problem: 'It is JSON, but not an audit entry.' };
  }
  for (const field in TYPES) {
    if (field in value && typeof value[field] !== TYPES[field])
      return { problem: `Its ${field} is not a ${TYPES[field]}.` };
  }
  const { metadata = {} } = value;
  if (!isObject(metadata) || Object.values(metadata).some((text) => typeof text !== 'string')) {
    return { problem: 'Its metadata is not a map of strings.' };
  }
  return { entry: value };
}

const RFC_3339 = /^(\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d)(?:\.(\d{1,9}))?(Z|[+-]\d\d:?\d\d)$/;

/** Nanoseconds since the epoch, because Relayer's times are finer than a Date and do not sort as text. */
export function instantOf({ timestamp = '' }: AuditEntry): bigint | undefined {
  const [, seconds = '', fraction = '', zone = ''] = RFC_3339.exec(timestamp) ?? [];
  const milliseconds = Date.parse(seconds + zone);
  // Go writes a time that was never set as the year 1.
  return milliseconds >= 0 ? BigInt(milliseconds) * 1_000_000n + BigInt(fraction.padEnd(9, '0')) : undefined;
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
