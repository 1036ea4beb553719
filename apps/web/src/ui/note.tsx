import type { ReactNode } from 'react';
import { Icon, type IconName } from './icon.js';

export type Tone = 'plain' | 'good' | 'warn' | 'bad';

const ICONS: Record<Tone, IconName> = { plain: 'info', good: 'check', warn: 'warning', bad: 'warning' };

interface NoteProps {
  tone?: Tone;
  icon?: IconName;
  action?: ReactNode;
  children: ReactNode;
}

export function Note({ tone = 'plain', icon = ICONS[tone], action, children }: NoteProps) {
  return (
    <div className={`note ${tone}`}>
      <Icon name={icon} />
      <div className="note-text">{children}</div>
      {action && <div className="row">{action}</div>}
    </div>
  );
}

export function Badge({ tone = 'plain', children }: { tone?: Tone; children: ReactNode }) {
  return <span className={`badge ${tone}`}>{children}</span>;
}
