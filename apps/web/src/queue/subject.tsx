import type { ShownQuestion } from '#domain/question';
import { mayBeCut } from '#domain/redaction/display';

/** What the agent asks for. It wraps and never scrolls, so that nobody allows a part that is out of sight. */
export function Subject({ question: { summary, subject, toolCall } }: { question: ShownQuestion }) {
  const repeatsSubject =
    subject && (mayBeCut(summary) ? summary.includes(subject.slice(0, 40)) : summary.endsWith(subject));
  return (
    <div className="subject">
      {!repeatsSubject && <p>{summary}</p>}
      {subject !== null && <pre>{subject}</pre>}
      {toolCall && toolCall.name !== subject && <pre>{toolCall.name}</pre>}
      {toolCall && Object.keys(toolCall.arguments).length > 0 && (
        <dl>
          {Object.entries(toolCall.arguments).map(([name, value]) => (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ))}
        </dl>
      )}
    </div>
  );
}
