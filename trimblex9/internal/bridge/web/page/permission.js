// The Permission tab: grants, paired phones, and signing out.

import { bridgeNow, get, path, post, remove } from './api.js';
import { aside, bold, byId, drawn, el, fill, heading, kept, p, show, words } from './dom.js';
import { isPerson, me } from './session.js';
import { signOut } from './signin.js';
import { button, submitter, untouched } from './taps.js';
import { clock, count, VIA } from './text.js';

/** @import {Grant, Phone, Project, Run, Visit} from './types.js' */
/** @import {View} from './dom.js' */

const HOUR_MS = 3_600_000;

/** @param {Visit} visit */
export async function drawPermission({ project, nameOf }) {
  /** @type {[Grant[], Run[], Phone[]]} */
  const [grants, runs, phones] = await Promise.all([
    get('/grants'),
    get('/runs?limit=50'),
    isPerson() ? get('/phones') : [],
  ]);
  const over = new Set(runs.filter(run => run.finished_at).map(run => run.run_id));
  const inForce = grants
    .filter(grant => grant.scans_used < (grant.max_scans ?? Infinity))
    .filter(grant => !over.has(grant.run_id ?? ''));

  await untouched();
  show(byId('allow'), [
    isPerson() && project && kept(project.project_id, inForce, () => allowForm(project)),
    inForce.length === 0 && drawn(aside, 'No permission is in force.'),
    ...inForce.map(grant => drawn(grantCard, grant, nameOf(grant.project_id))),
    phones.length > 0 && drawn(phonesCard, phones),
    drawn(signedInCard),
  ]);
}

/**
 * The form belongs to one project. Once sent, it cannot be sent again until it is edited or its grant has ended.
 * @param {Project} project
 * @returns {View<Grant[]>}
 */
function allowForm(project) {
  const number = { type: 'number', inputMode: 'decimal', required: true };
  const hours = el('input', { ...number, name: 'hours', min: '0.25', max: '72', step: '0.25', value: '8' });
  const scans = el('input', { ...number, name: 'scans', min: '1', max: '1000', value: '20' });
  const colour = el('input', { type: 'checkbox', name: 'colour' });
  const done = el('p', { className: 'done', hidden: true }, 'Allowed');
  const form = el('form', 'card');
  let given = '';

  /** @param {string} grantID empty for none */
  function settle(grantID) {
    given = grantID;
    allow.hidden = given !== '';
    done.hidden = given === '';
  }

  const allow = submitter(form, 'Allow', async () => {
    if (given) return;
    const terms = { project_id: project.project_id, max_scans: scans.valueAsNumber, allow_color: colour.checked };
    const end = new Date(bridgeNow() + hours.valueAsNumber * HOUR_MS);
    /** @type {Grant} */
    const grant = await post('/grants', { ...terms, expires_at: end, note: `given ${VIA}` }, [terms, hours.value]);
    settle(grant.grant_id);
  });
  form.oninput = () => settle('');
  fill(form,
    heading(`Let the agent scan in ${project.name}`),
    el('div', 'row', el('label', '', 'Hours', hours), el('label', '', 'Scans at most', scans)),
    el('label', 'tick', colour, 'With colour photos too'),
    allow,
    done);
  return {
    node: form,
    update: inForce => inForce.some(grant => grant.grant_id === given) || settle(''),
  };
}

/**
 * @param {Grant} grant
 * @param {string} projectName
 */
function grantCard(grant, projectName) {
  const { scans_used: used, max_scans: most } = grant;
  const spent = most === null ? count(used, 'scan') : `${used} of ${count(most, 'scan')}`;
  const limits = [grant.allow_color ? 'with colour' : 'no colour', ...(grant.allowed_modes ?? [])];
  if (grant.run_id) limits.push('one run only');
  return el('div', 'card',
    heading(`${projectName}, until ${clock(grant.expires_at)}`),
    p(`${spent} used; ${limits.join(', ')}. Given by ${grant.granted_by}.`),
    grant.paused_by && el('p', 'failed', `Paused since ${grant.paused_by} stopped a scan. Approve the next to go on.`),
    words(grant.note),
    isPerson() && button('stop', 'Revoke', () => remove(path`/grants/${grant.grant_id}`)));
}

/** @param {Phone[]} phones */
function phonesCard(phones) {
  /** @param {Phone} phone */
  const line = ({ phone_id: id, name, role, paired_at: at }) => el('div', 'line',
    bold(id === me.phone_id ? `${name} (this phone)` : name),
    aside(`Paired at ${clock(at)}, as ${role}`),
    id !== me.phone_id && button('stop', `Unpair ${name}`, () => remove(path`/phones/${id}`)));
  return el('div', 'card', heading('Paired phones'), phones.map(line));
}

function signedInCard() {
  return el('div', 'card',
    p(`Signed in as ${me.name} (${me.role}).`),
    !isPerson() && p('Only an operator can approve or sign off.'),
    me.phone_id && aside('Signing out unpairs this phone.'),
    button('', 'Sign out', signOut));
}
