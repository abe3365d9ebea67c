// The rest of Now: where to stand next, the map, the stations in doubt, and the mission.

import { get, orNone, path } from './api.js';
import { aside, byId, drawn, el, heading, kept, show, words } from './dom.js';
import { missionCard } from './mission.js';
import { Picture, picture } from './picture.js';
import { choicesCard, doubtCard } from './stations.js';
import { untouched } from './taps.js';
import { clock } from './text.js';

/** @import {Choice, Mission, NextStation, Registration, Visit} from './types.js' */
/** @import {View} from './dom.js' */

/** @param {Visit} visit */
export async function drawSite({ project }) {
  if (!project) {
    show(byId('site'), [drawn(aside, 'There is no project yet. The agent makes one.')]);
    return;
  }
  const id = project.project_id;
  /** @type {[Registration, Mission | undefined, NextStation[], Choice[]]} */
  const [registration, mission, proposals, choices] = await Promise.all([
    get(path`/projects/${id}/registration`),
    get(path`/projects/${id}/mission`).catch(orNone),
    get('/next-stations'),
    get(path`/projects/${id}/registration/choices`),
  ]);
  const { stations, summary, updated_at: updated } = registration;
  const latest = proposals.find(proposal => proposal.project_id === id);
  const goesOn = !mission || mission.state === 'active';
  const ahead = latest && goesOn && stations.every(({ station }) => station <= latest.station);
  const doubted = stations.filter(station => !station.counts_for_coverage);
  const version = [updated, mission?.revision, latest?.at].join();

  await untouched();
  show(byId('site'), [
    ahead && drawn(nextStationCard, latest),
    stations.length === 0 && drawn(aside, 'The map appears after the first full dome.'),
    stations.length > 0 && kept(`map of ${id}`, { summary, version }, () => mapCard(id)),
    ...doubted.map(station => drawn(doubtCard, id, station, updated)),
    choices.length > 0 && drawn(choicesCard, id, choices),
    mission && mission.state !== 'ready' && drawn(missionCard, mission),
  ]);
}

/** @param {NextStation} proposal */
function nextStationCard(proposal) {
  // The marker's distance is read off one pixel, so one that the sentence gives is the better.
  const distance = /\d m\b/.test(proposal.note) ? undefined : proposal.marker.distance_m;
  return el('div', 'card',
    heading(distance ? `Next station, ${Math.round(distance)} m away` : 'Next station'),
    words(proposal.note),
    picture(path`/scans/${proposal.scan_id}/next-station/image`, 'Where to set up the tripod'),
    aside(`As seen from station ${proposal.station}. Proposed at ${clock(proposal.at)}.`));
}

/**
 * @param {string} projectID
 * @returns {View<{summary: string, version: string}>}
 */
function mapCard(projectID) {
  const map = new Picture('The site from above');
  return {
    node: el('div', 'card', heading('Map'), map.node),
    update({ summary }) {
      map.zoom.image.alt = summary;
      map.load(path`/projects/${projectID}/minimap`);
    },
  };
}
