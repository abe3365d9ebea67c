// The Log tab.

import { get, path, post } from './api.js';
import { aside, byId, drawn, el, fill, kept, pill, show, words } from './dom.js';
import { me } from './session.js';
import { submitter, untouched } from './taps.js';
import { clock, spaced, withLocalTimes } from './text.js';

/** @import {LogEntry, Project, Visit} from './types.js' */

const everything = el('input', { type: 'checkbox', name: 'everything' });
everything.onchange = () => document.dispatchEvent(new Event('acted'));

const scopeChoice = () => el('label', 'tick', everything, 'Also other projects, and the bridge itself');

/** @param {Visit} visit */
export async function drawLog({ project, nameOf }) {
  const only = everything.checked ? undefined : project;
  /** @type {LogEntry[]} */
  const entries = await get(path`/log?limit=200&project_id=${only?.project_id ?? ''}`);
  /** @param {LogEntry} entry */
  const where = entry => (entry.project_id && !only ? nameOf(entry.project_id) : '');

  await untouched();
  show(byId('log'), [
    me.role !== 'viewer' && kept(`note in ${project?.project_id}`, null, () => ({ node: noteForm(project) })),
    project && drawn(scopeChoice),
    ...entries.toReversed().map(entry => drawn(entryLine, entry, where(entry))),
  ]);
}

/** @param {Project | undefined} project */
function noteForm(project) {
  const text = el('textarea', { name: 'text', rows: 2, maxLength: 4000, required: true });
  const form = el('form', 'card');
  const save = submitter(form, 'Save the note', async () => {
    const sent = text.value;
    await post('/log', { text: sent, project_id: project?.project_id });
    if (text.value === sent) text.value = ''; // on a slow link, more may have been typed
  });
  fill(form, el('label', '', project ? `Add a note to ${project.name}` : 'Add a note', text), save);
  return form;
}

/**
 * @param {LogEntry} entry
 * @param {string} projectName
 */
function entryLine({ kind, at, author, text }, projectName) {
  return el('div', 'line',
    pill(spaced(kind), kind === 'error' ? 'bad' : ''),
    aside([clock(at), author, projectName].filter(Boolean).join(' · ')),
    words(kind === 'note' ? text : withLocalTimes(text)));
}
