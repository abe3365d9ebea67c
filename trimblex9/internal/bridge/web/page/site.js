// The cards that show how the visit stands.

import { path } from './api.js';
import { clock, el, picture, pill, words } from './dom.js';

export function nextStation(proposal) {
  const distance = proposal.marker.distance_m;
  return el('div.card',
    el('h2', distance ? `Next station, ${Math.round(distance)} m away` : 'Next station'),
    words(proposal.note),
    picture(path`/scans/${proposal.scan_id}/next-station/image`, 'Where to set up the tripod'),
    el('p.aside', `As seen from station ${proposal.station}. Proposed at ${clock(proposal.at)}.`));
}

// minimap is drawn again whenever its further arguments change.
export function minimap(projectID, summary, stations) {
  return el('div.card',
    el('h2', 'Map'),
    stations.filter(station => !station.counts_for_coverage).map(station =>
      el('div.line', pill(station.verdict, 'warn'), el('b', `Station ${station.station} is not trusted`), el('p', station.reasons[0]))),
    picture(path`/projects/${projectID}/minimap`, summary));
}

export function missionCard(mission) {
  return el('div.card',
    el('h2', mission.goal),
    mission.signed_off_by
      ? el('p', pill(`Signed off by ${mission.signed_off_by} at ${clock(mission.signed_off_at)}`, 'good'))
      : el('p.aside', `Done when: ${mission.done_when}`),
    ledger(mission));
}

const TONES = { open: 'bad', covered: 'good', measured: 'good', declined: 'warn' };

export function ledger(mission) {
  return mission.targets.map(target => el('div.line',
    pill(target.status, TONES[target.status]),
    el('b', target.name),
    target.geometry && el('p.aside', `${Math.floor(100 * target.geometry.seen_share)}% seen`),
    target.question && el('p', plumb(target.question)),
    words(target.note)));
}

function plumb({ answer, reason }) {
  if (!answer) return `Plumb: no answer yet${reason ? ` (${reason})` : ''}.`;
  const verdict = answer.within === undefined ? '' : `, ${answer.within ? 'within' : 'outside'} the ${answer.allowed_mm} mm allowed`;
  return `Out of plumb by ${Math.abs(answer.out_of_plumb_mm)} ± ${answer.uncertainty_mm} mm over ${answer.over_m} m${verdict}.`;
}
