// A mission's ledger, and signing it off.

import { path, post } from './api.js';
import { aside, bold, el, heading, p, pill, words } from './dom.js';
import { isPerson } from './session.js';
import { button } from './taps.js';
import { clock, count, VIA } from './text.js';

/** @import {Mission, Target} from './types.js' */
/** @import {Tone} from './dom.js' */

/** @type {Record<Target['status'], Tone>} */
const TONES = { open: 'bad', covered: 'good', measured: 'good', declined: 'warn' };

/**
 * Lists the bridge's own findings, which come before any words of the agent's.
 * @param {Mission} mission
 */
function results(mission) {
  return (mission.results ?? []).map(({ text, failed }) => el('p', failed ? 'failed' : '', text));
}

/** @param {Mission} mission */
function ledger(mission) {
  return mission.targets.map(({ target_id: id, name, status, geometry, question, note }) => {
    const failed = mission.results?.some(result => result.target_id === id && result.failed);
    return el('div', 'line',
      failed ? pill('failed', 'bad') : pill(status, TONES[status]),
      bold(name),
      geometry && aside(`${Math.floor(100 * geometry.seen_share)}% seen`),
      !geometry && status === 'covered' && aside('On the agent’s word; not checked against the scans'),
      question && !question.answer && p(`Plumb: no answer yet${question.reason ? ` (${question.reason})` : ''}.`),
      words(note));
  });
}

/** @param {Mission} mission */
export function missionCard(mission) {
  const { signed_off_by: by, signed_off_at: at } = mission;
  return el('div', 'card',
    heading(mission.goal),
    at ? p(pill(`Signed off by ${by} at ${clock(at)}`, 'good')) : aside(`Done when: ${mission.done_when}`),
    mission.results_outdated && p(bold('The control or a measurement has changed since. This is what was signed:')),
    results(mission),
    ledger(mission));
}

/**
 * @param {Mission} mission one that is ready
 * @param {string} projectName
 */
export function readyCard(mission, projectName) {
  const declined = mission.targets.filter(target => target.status === 'declined').length;
  const sign = async () => {
    const body = { confirmed_via: VIA, revision: mission.revision };
    await post(path`/projects/${mission.project_id}/mission/sign-off`, body);
  };
  return el('div', 'card ask',
    heading('Ready to leave?'),
    p(bold(mission.goal), ` (${projectName})`),
    aside(`Done when: ${mission.done_when}`),
    results(mission),
    declined > 0 && p(bold(`${count(declined, 'target')} will not be scanned.`)),
    aside('The agent says:'),
    words(mission.ready_summary),
    ledger(mission),
    isPerson() && button('go', 'Sign the job off', sign));
}
