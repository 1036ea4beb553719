import './changes.css';
import type { RunChanges } from '#archive/changes';
import type { ChangedFile } from '#domain/changes/patch';
import {
  countsInWords,
  linesToShow,
  omissionInWords,
  pathInWords,
  totalsInWords,
} from '#domain/projections/views/describe-changes';
import { displayLine } from '#domain/redaction/display';
import { byId, element } from './dom.js';

const TEXT_CHARS = 2000;

/** Adds what the run changed below its terminals, and a button that goes there. */
export function showChanges(): void {
  const { trees, notes } = JSON.parse(byId('run-changes').textContent) as RunChanges;
  if (trees.length + notes.length === 0) return;
  const section = element('section', 'changes', element('h2', '', 'What changed'));
  section.append(...notes.map((note) => element('p', 'note', displayLine(note, TEXT_CHARS))));
  for (const { root, files } of trees.filter(({ problem }) => !problem))
    section.append(
      element('p', '', `${displayLine(root, TEXT_CHARS)}: ${totalsInWords(files)}`),
      ...files.map(fileElement),
    );
  byId('terminals').append(section);
  const button = element('button', '', 'What changed');
  button.addEventListener('click', () => section.scrollIntoView());
  byId('when').after(button);
}

function fileElement(file: ChangedFile): HTMLElement {
  const title = [element('code', '', pathInWords(file)), ` ${countsInWords(file)} ${omissionInWords(file)}`];
  if (file.patch === '') return element('p', '', ...title);
  const details = element('details', '', element('summary', '', ...title));
  const draw = () => {
    const lines = details.appendChild(element('pre', ''));
    for (const { mark, text } of linesToShow(file)) lines.append(element('span', mark, text));
  };
  details.addEventListener('toggle', draw, { once: true });
  return details;
}
