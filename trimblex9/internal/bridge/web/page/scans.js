// The Scans tab: a project's 3D view, handover, results and scans.

import { get, orNone, path } from './api.js';
import { aside, byId, drawn, el, heading, kept, show } from './dom.js';
import { handoverCard, viewCard } from './handover.js';
import { picture } from './picture.js';
import { measurementOf, resultCard, withRecipe } from './results.js';
import { untouched } from './taps.js';
import { clock, describeScan, points } from './text.js';

/** @import {Handover, Job, Registration, Run, Scan, Visit} from './types.js' */

/** @param {Visit} visit */
export async function drawScans({ project }) {
  if (!project) {
    show(byId('scans'), [drawn(aside, 'There is no project yet.')]);
    return;
  }
  const id = project.project_id;
  /** @type {[Scan[], Run[], Job[], Registration, Handover | undefined]} */
  const [scans, runs, jobs, registration, handover] = await Promise.all([
    get(path`/scans?project_id=${id}`),
    get(path`/runs?project_id=${id}`),
    get(path`/jobs?project_id=${id}`),
    get(path`/projects/${id}/registration`),
    get(path`/projects/${id}/handover`).catch(orNone),
  ]);
  const placed = registration.stations.some(station => station.counts_for_coverage);
  const job = jobs.find(({ kind }) => kind === 'handover');
  const making = job && { state: job.state, phase: job.phase, problem: job.problem };
  const done = await Promise.all(runs.filter(run => run.state === 'succeeded').map(withRecipe));
  // Until the bridge has read a scan's file, only its job says that it was cut short.
  const cut = new Set(jobs.map(job => job.partial_scan_id));
  /** @param {Scan} scan */
  const isPartial = scan => (scan.swept_share === undefined ? cut.has(scan.scan_id) : scan.partial === true);

  await untouched();
  show(byId('scans'), [
    scans.length === 0 && drawn(aside, 'This project has no scans yet.'),
    placed && kept(`view of ${id}`, registration.updated_at, () => viewCard(id)),
    placed && drawn(handoverCard, project, handover, making),
    ...done.filter(measurementOf).map(run => drawn(resultCard, run, project.name)),
    ...scans.map(scan => drawn(scanCard, scan, isPartial(scan))),
  ]);
}

/**
 * @param {Scan} scan
 * @param {boolean} partial
 */
function scanCard(scan, partial) {
  const size = scan.point_count > 0 && points(scan.point_count);
  const facts = [describeScan(scan, partial), size, scan.created_at && clock(scan.created_at)];
  const share = scan.swept_share === undefined ? '' : `: it covers ${Math.round(100 * scan.swept_share)}% of its sweep`;
  return el('div', 'card',
    heading(`Station ${scan.station}`),
    partial && el('p', 'failed', `Stopped early${share}.`),
    aside(facts.filter(Boolean).join(' · ')),
    picture(path`/scans/${scan.scan_id}/preview`, `The view from station ${scan.station}`));
}
