// The Scans tab: a project's results and scans.

import { get, path } from './api.js';
import { aside, byId, drawn, el, heading, show } from './dom.js';
import { picture } from './picture.js';
import { measurementOf, resultCard, withRecipe } from './results.js';
import { untouched } from './taps.js';
import { clock, describeScan, points } from './text.js';

/** @import {Job, Run, Scan, Visit} from './types.js' */

/** @param {Visit} visit */
export async function drawScans({ project }) {
  /** @param {string} route */
  const list = route => (project ? get(route + path`?project_id=${project.project_id}`) : []);
  /** @type {[Scan[], Run[], Job[]]} */
  const [scans, runs, jobs] = await Promise.all([list('/scans'), list('/runs'), list('/jobs')]);
  const done = await Promise.all(runs.filter(run => run.state === 'succeeded').map(withRecipe));
  // Until the bridge has read a scan's file, only its job says that it was cut short.
  const cut = new Set(jobs.map(job => job.partial_scan_id));
  /** @param {Scan} scan */
  const isPartial = scan => (scan.swept_share === undefined ? cut.has(scan.scan_id) : scan.partial === true);

  await untouched();
  show(byId('scans'), [
    scans.length === 0 && drawn(aside, 'This project has no scans yet.'),
    ...done.filter(measurementOf).map(run => drawn(resultCard, run)),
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
