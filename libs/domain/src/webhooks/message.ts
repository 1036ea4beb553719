import { displayLine } from '../redaction/display.js';
import type { Alert } from '../projections/alerts.js';
import type { Notice } from '../projections/notices.js';
import type { OutcomeNotice } from '../projections/outcomes.js';
import type { Choice } from '../question.js';
import { type Run, sessionOf } from '../run/model/state.js';
import { NOTICE_ANSWER_PATH } from './answers.js';
import { discordAddress, discordTakesLink } from './discord.js';
import type { Severity, Webhook } from './webhook.js';
import { reasonInWords } from '../reasons.js';

const AGENT_CHARS = 64;
const TITLES = {
  pending_decision: 'An agent waits for an answer',
  guardrail_blocked: 'A guardrail stopped an agent',
  delivery_uncertain: 'A write may not have reached an agent',
  runner_lost: 'A runner died',
  runner_silent: 'A runner does not answer',
  events_lost: 'The journal has lost events',
  journal_failed: 'The journal has failed, and a run is frozen',
  agent_unseen: 'An agent may be waiting unseen',
  denied: 'A request was denied',
  run_ended: 'A run has ended',
  test: 'A test notice from Belay',
};
const BUTTONS = { allow: 'Allow', deny: 'Deny' };
const COLOURS = { info: 0x3b82f6, warning: 0xf59e0b, critical: 0xef4444 };
const NTFY_PRIORITIES = { info: 3, warning: 4, critical: 5 };

/** A notice as it is sent to webhooks. */
export interface Message {
  /** The same on every try, so that a receiver can recognise a repeat. */
  readonly id: string;
  readonly kind: keyof typeof TITLES;
  readonly severity: Severity;
  readonly at: string;
  /** Missing in the message of `belay notify test`. */
  readonly about?: Pick<Alert, 'runId' | 'agentId' | 'deliveryId'> & Partial<Pick<Notice, 'promptId' | 'reason'>>;
  /** An agent's own words, so never trusted. */
  readonly details: string;
  readonly link: string | undefined;
  readonly project?: string | undefined;
  /** Each posts its pass to the URL. */
  readonly buttons?: readonly { readonly decision: Choice; readonly url: string; readonly pass: string }[];
}

/** The secrets that let one webhook's notice answer its prompt. */
export interface NoticePasses extends Partial<Record<Choice, string>> {
  readonly link: string;
}

/** The name of the folder that a plan or an agent was started in. A plan's tasks may run in a copy of it. */
export function projectOf(run: Run, agentId: string | undefined): string | undefined {
  const folder = run.plan?.cwd ?? (sessionOf(run, agentId ?? '') ?? run.sessions[0])?.agent.cwd;
  return folder && displayLine(folder.split('/').findLast(Boolean) ?? folder, AGENT_CHARS);
}

export function messageFor(notice: Notice, at: string, base: string | undefined): Message {
  const { kind, severity, details, promptId } = notice;
  return {
    id: `msg_${promptId}`,
    kind,
    severity,
    at,
    about: notice,
    details,
    link: linkTo(`prompts/${promptId}`, base),
  };
}

export function alertMessage(alert: Alert, at: string, base: string | undefined): Message {
  const { id, kind, details, runId } = alert;
  return {
    id: `msg_${id}`,
    kind,
    severity: 'critical',
    at,
    about: alert,
    details,
    link: linkTo(`runs/${runId}`, base),
  };
}

export function outcomeMessage(outcome: OutcomeNotice, at: string, base: string | undefined): Message {
  const { id, kind, severity, details, runId } = outcome;
  return { id: `msg_${id}`, kind, severity, at, about: outcome, details, link: linkTo(`runs/${runId}`, base) };
}

/** The link's pass is in the fragment, which no server, proxy or preview is sent. `request` replaces the summary. */
export function answering(message: Message, base: string, passes: NoticePasses, request: string | undefined): Message {
  const url = base.replace(/\/+$/, '') + NOTICE_ANSWER_PATH;
  const buttons = (['allow', 'deny'] as const).flatMap((decision) => {
    const pass = passes[decision];
    return pass === undefined ? [] : { decision, url, pass };
  });
  const link = linkTo(`prompts/${message.about?.promptId ?? ''}/notice/${passes.link}`, base);
  return { ...message, link, buttons, ...(passes.allow && request && { details: request }) };
}

function linkTo(page: string, base: string | undefined): string | undefined {
  return base && `${base.replace(/\/+$/, '')}/#/${page}`;
}

export function testMessage(id: string, at: string, base: string | undefined): Message {
  return { id: `msg_${id}`, kind: 'test', severity: 'info', at, details: 'This webhook works.', link: base };
}

/** The URL and the JSON body. An agent's words go only into fields where the receiver reads no markup. */
export function requestFor({ format, url }: Webhook, message: Message): { url: string; body: string } {
  if (format === 'discord') return { url: discordAddress(url), body: JSON.stringify(discord(message)) };
  if (format !== 'ntfy') return { url, body: JSON.stringify({ generic, slack }[format](message)) };
  const { root, topic } = ntfyAddress(url);
  return { url: root, body: JSON.stringify({ topic, ...ntfy(message) }) };
}

/** ntfy takes JSON only at its root, with the topic in the body. */
export function ntfyAddress(url: string): { root: string; topic: string } {
  const root = new URL(url);
  const segments = root.pathname.split('/').filter(Boolean);
  const topic = segments.pop() ?? '';
  root.pathname = `${segments.join('/')}/`;
  return { root: root.href, topic };
}

function generic({ kind, severity, at, about, details, link, project }: Message): object {
  return {
    source: 'belay',
    version: '1.0',
    timestamp: at,
    kind,
    severity,
    title: TITLES[kind],
    body: withAgent(about, details),
    ...(about && {
      agent_name: agentOf(about),
      session_id: about.agentId,
      run_id: about.runId,
      event_id: about.promptId,
      delivery_id: about.deliveryId,
      reason: about.reason,
    }),
    project,
    details,
    url: link,
  };
}

function slack(message: Message): object {
  const escaped = (text: string) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
  const ours = (text: string) => ({ type: 'section', text: { type: 'mrkdwn', text, verbatim: true } });
  const title = TITLES[message.kind];
  return {
    text: title,
    unfurl_links: false,
    blocks: [
      ours(`*${title}*`),
      { type: 'section', text: { type: 'plain_text', text: escaped(chatText(message)), emoji: false } },
      ...(message.link ? [ours(`<${escaped(message.link)}|Open in Belay>`)] : []),
    ],
  };
}

function discord(message: Message): object {
  // Discord reads no markup in a code block, and only a backtick can end one.
  const description = ['```', chatText(message).replaceAll('`', 'ˋ'), '```'].join('\n');
  const { kind, severity, at, link } = message;
  const linked = link === undefined || discordTakesLink(link) ? { url: link } : { footer: { text: link } };
  return {
    username: 'Belay',
    allowed_mentions: { parse: [] },
    embeds: [{ title: TITLES[kind], ...linked, description, color: COLOURS[severity], timestamp: at }],
  };
}

/** A button sets no header, so that ntfy's web app can send it from its own origin with no preflight. */
function ntfy(message: Message): object {
  const { kind, severity, link, buttons = [] } = message;
  const actions = buttons.map(({ decision, url, pass }) => ({
    action: 'http',
    label: BUTTONS[decision],
    url,
    method: 'POST',
    body: JSON.stringify({ pass, decision }),
    clear: true,
  }));
  const lacksAllow = buttons.length > 0 && !buttons.some(({ decision }) => decision === 'allow');
  return {
    title: TITLES[kind],
    message: chatText(message) + (lacksAllow ? '\nOpen this notice to see all of the request.' : ''),
    priority: NTFY_PRIORITIES[severity],
    click: link,
    ...(actions.length > 0 && { actions }),
  };
}

/** Chat apps turn a URL into a link even in plain text, so URLs are visibly broken up. */
function chatText({ about, details, project }: Message): string {
  const why = about?.reason ? ` ${reasonInWords(about.reason)}` : '';
  const where = project === undefined ? '' : ` in ${project}`;
  const text = about ? `${withAgent(about, details)}\nRun ${about.runId}${where}.${why}` : details;
  return text.replaceAll('://', '[:]//').replace(/\b(www)\./gi, '$1[.]');
}

function withAgent(about: Message['about'], details: string): string {
  const agent = about && agentOf(about);
  return agent === undefined ? details : `${agent}: ${details}`;
}

function agentOf({ agentId }: Pick<Alert, 'agentId'>): string | undefined {
  return agentId === undefined ? undefined : displayLine(agentId, AGENT_CHARS);
}
