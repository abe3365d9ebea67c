// The status line, work under way, and the lists.

import { path, post, remove } from './api.js';
import { describeScan, waitingStep } from './asks.js';
import { button, clock, count, el, picture, pill, spaced, words } from './dom.js';

// statusPills takes null for a bridge that does not answer.
export function statusPills(status, rules) {
  if (!status) return [[pill, 'No answer from the bridge: this page is out of date', 'bad']];
  const { scanner } = status;
  const simulated = status.bridge.simulated && [pill, 'Simulated', 'warn'];
  if (!scanner.connected) return [[pill, 'Scanner not connected', 'bad'], simulated];
  const battery = scanner.battery_pct, free = scanner.storage_free_bytes;
  const flat = battery < rules.min_battery_pct_to_scan && !scanner.on_ac_power;
  return [
    scanner.busy ? [pill, 'Scanning: keep clear', 'warn'] : [pill, 'Scanner ready', 'good'],
    battery !== null && [pill, `Battery ${Math.round(battery)}%${scanner.on_ac_power ? ', on mains' : ''}`, flat && 'bad'],
    free !== null && [pill, `${(free / 1e9).toFixed(1)} GB free`, free < rules.min_storage_free_bytes && 'bad'],
    scanner.leveling.state === 'error' && [pill, 'Not level', 'bad'],
    simulated,
  ];
}

export const notice = text => el('p.aside', text);

const DOING = { export: 'Exporting', measure: 'Measuring', register: 'Placing the stations' };

// activeJob leaves its progress to showProgress, so that Stop is not redrawn under a finger.
export function activeJob(id, kind, request) {
  return el('div.card', { id },
    el('h2', request ? describeScan(request) : DOING[kind]),
    el('p.aside'),
    el('progress'),
    request && button('stop.person', 'Stop', () => post(path`/jobs/${id}/cancel`)));
}

export function showProgress(job) {
  const card = document.getElementById(job.job_id);
  card.querySelector('p').textContent = job.phase ?? job.state;
  card.querySelector('progress').value = job.progress ?? 0;
}

// activeRun lets the person take over a step that is the agent's to answer.
export function activeRun(run, recipe, projectName) {
  const tones = { done: 'good', running: 'warn', waiting: 'warn' };
  return el('div.card',
    el('h2', recipe.title),
    run.steps.map(({ step_id: id, state }, i) => el('div.line', pill(state, tones[state]), recipe.steps[i].title || id)),
    run.waiting_for === 'input' && el('details.person', el('summary', 'Answer for the agent'), waitingStep(run, recipe, projectName)),
    button('stop.person', 'Cancel the run', () => post(path`/runs/${run.run_id}/cancel`)));
}

export function failure(what, { title, detail, hint }, at) {
  return el('div.card', el('h2', `${what} failed at ${clock(at)}`), el('p', [title, detail].filter(Boolean).join(': ')), hint && el('p', el('b', hint)));
}

export function scanCard(scan) {
  const size = `${(scan.point_count / 1e6).toFixed(1)} million points`;
  return el('div.card',
    el('h2', `Station ${scan.station}`),
    el('p.aside', [describeScan(scan), size, scan.created_at && clock(scan.created_at)].filter(Boolean).join(' · ')),
    picture(path`/scans/${scan.scan_id}/preview`, `The view from station ${scan.station}`));
}

export function grantCard(grant, projectName) {
  const used = grant.max_scans === null ? count(grant.scans_used, 'scan') : `${grant.scans_used} of ${count(grant.max_scans, 'scan')}`;
  const limits = [grant.allow_color ? 'with colour' : 'no colour', ...grant.allowed_modes ?? [], grant.run_id && 'one run only'];
  return el('div.card',
    el('h2', `${projectName}, until ${clock(grant.expires_at)}`),
    el('p', `${used} used; ${limits.filter(Boolean).join(', ')}. Given by ${grant.granted_by}.`),
    words(grant.note),
    button('stop.person', 'Revoke', () => remove(path`/grants/${grant.grant_id}`)));
}

export function logEntry(entry) {
  return el('div.line',
    pill(spaced(entry.kind), entry.kind === 'error' && 'bad'),
    el('p.aside', `${clock(entry.at)} · ${entry.author}`),
    words(entry.text));
}
