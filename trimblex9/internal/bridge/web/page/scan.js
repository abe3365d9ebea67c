// A scan from its request to its end: approving it, following it, stopping it, and saying how it ended.

import { call, explain, get, insist, isRefusal, path, post } from './api.js';
import { aside, bold, el, fill, heading, p, words } from './dom.js';
import { say } from './notice.js';
import { isPerson } from './session.js';
import { button } from './taps.js';
import { capital, clock, describeScan, spaced } from './text.js';

/** @import {Job, Problem} from './types.js' */
/** @import {View} from './dom.js' */

const STOP_PATIENCE_MS = 5000;
const DOING = {
  scan: 'Scanning',
  export: 'Exporting',
  measure: 'Measuring',
  register: 'Placing the stations',
  handover: 'Making the handover',
};

/** @param {Job} job */
const titleOf = job => (job.request ? describeScan(job.request) : DOING[job.kind]);

/** @param {Job} job one that waits for approval */
export function heldCard(job) {
  const answers = () => [
    el('div', 'row', button('stop', 'Deny', () => deny(job)), button('go', 'Approve', () => approve(job, false))),
    job.run_id && button('', 'Approve this and the rest of its run', () => approve(job, true)),
  ];
  return el('div', 'card ask',
    heading('Start a scan?'),
    p(bold(titleOf(job))),
    p(`In ${job.project_name}, asked by ${job.requested_by}. The head will turn and the laser will fire.`),
    words(job.request?.note),
    isPerson() && answers());
}

/**
 * @param {Job} job
 * @param {boolean} run also the rest of its run
 */
async function approve({ job_id: id }, run) {
  try {
    await post(path`/jobs/${id}/approve`, { run });
  } catch (error) {
    if (!isRefusal(error, 409)) throw error;
    /** @type {Job} */
    const now = await get(path`/jobs/${id}`);
    if (now.cancel_reason) return `Not approved: ${now.cancel_reason} before your tap.`;
    return `${now.approved_by} had already approved that scan.`;
  }
}

/**
 * Sends an order to stop, trying until the bridge has heard.
 * @param {string} route
 */
function order(route) {
  return insist(
    () => call('POST', route, { signal: AbortSignal.timeout(STOP_PATIENCE_MS) }),
    () => say('No answer yet; still trying. If the scanner is moving, stop it at the scanner.', { lasting: true }),
  );
}

/** @param {Job} job */
async function deny(job) {
  /** @type {Job} */
  const now = await order(path`/jobs/${job.job_id}/cancel`);
  if (!now.approved_by) return;
  if (!now.cancel_reason) return `Too late: ${now.approved_by} had approved that scan, and it has ${now.state}.`;
  return `${now.approved_by} had already approved that scan. It is now being stopped.`;
}

/**
 * Stops every scan that is running or queued. The bridge finds them, since the page may be out of date.
 * @param {string[]} ids of the jobs that the page knows
 */
export async function stop(ids) {
  /** @type {Job[]} */
  const stopped = await order('/scans/stop');
  const missed = ids.filter(id => !stopped.some(job => job.job_id === id));
  /** @type {Job[]} */
  const ended = await Promise.all(missed.map(id => insist(() => get(path`/jobs/${id}`))));
  if (ended.some(job => job.state === 'succeeded')) return 'A scan had already finished, and is kept.';
}

/**
 * @param {Job} job one that is queued or running
 * @returns {View<Job>}
 */
export function activeCard(job) {
  const phase = aside();
  const bar = el('progress', { ariaLabel: titleOf(job) });
  const who = job.approved_by ? `approved by ${job.approved_by}` : `asked by ${job.requested_by}`;
  return {
    node: el('div', 'card', heading(titleOf(job)), job.request && aside(`In ${job.project_name}, ${who}`), phase, bar),
    update(now) {
      fill(phase, now.cancel_reason ? `Stopping: ${now.cancel_reason}` : capital(spaced(now.phase ?? now.state)));
      bar.value = now.progress ?? 0;
    },
  };
}

// The problems that the status line shows for as long as they last.
const PASSING = ['battery_low', 'storage_low', 'scanner_disconnected', 'scanner_busy'];

/**
 * @param {Problem} problem
 * @param {boolean} ready the scanner is, now
 */
export function describeProblem(problem, ready) {
  if (ready && PASSING.includes(problem.code ?? '')) return [p('The cause has passed: the scanner is ready again.')];
  return [p(explain(problem)), problem.hint && p(bold(problem.hint))];
}

/**
 * @param {Job} job one that is over, and did not simply succeed
 * @param {boolean} ready the scanner is, now
 */
export function endedCard(job, ready) {
  return el('div', 'card',
    heading(`A scan ${ending(job)} at ${clock(job.finished_at ?? '')}`),
    aside(`In ${job.project_name}`),
    job.cancel_reason && p(`${job.cancel_reason}.`),
    job.problem && describeProblem(job.problem, ready),
    job.result?.note && p(job.result.note),
    job.partial_scan_id && p(bold('What it had swept is kept under Scans.')));
}

/** @param {Job} job */
function ending(job) {
  if (job.state === 'failed') return 'failed';
  if (job.state === 'succeeded') return 'ended';
  return job.started_at ? 'was stopped' : 'was called off';
}
