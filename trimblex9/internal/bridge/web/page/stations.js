// Stations that the registration does not trust, and what the person has said about them.

import { path, post, remove } from './api.js';
import { aside, bold, el, heading, p, pill } from './dom.js';
import { picture } from './picture.js';
import { isPerson } from './session.js';
import { button } from './taps.js';
import { capital, spaced, VIA } from './text.js';

/** @import {Choice, Place, Station} from './types.js' */

/**
 * @param {string} projectID
 * @param {Station} doubted
 * @param {?string} seen the registration's time, since the letters of places mean nothing in a later one
 */
export function doubtCard(projectID, { station, verdict, reasons, places = [] }, seen) {
  /** @param {{kind: string, place?: string}} choice */
  const choose = choice => async () => {
    await post(path`/projects/${projectID}/registration/choices`, { ...choice, station, seen, confirmed_via: VIA });
  };
  /** @param {Place} place */
  const placeLine = ({ place, beside, note }) => el('div', 'line',
    bold(`Place ${place}, near station ${beside}`),
    note && p(capital(note)),
    isPerson() && button('', `It stood at ${place}`, choose({ kind: 'accept', place })));
  const undecided = verdict !== 'left_out';
  const rivals = path`/projects/${projectID}/registration/stations/${station}/places`;
  return el('div', 'card',
    heading(`Station ${station} is not trusted`),
    p(pill(spaced(verdict), 'warn')),
    reasons.map(reason => p(capital(reason))),
    places.length > 0 && [
      picture(rivals, `Where station ${station} may have stood`),
      aside('Choose a place only if you know that the tripod stood there. Measurements will rest on it.'),
      ...places.map(placeLine),
    ],
    undecided && isPerson() && button('stop', `Leave station ${station} out`, choose({ kind: 'leave_out' })));
}

/** @param {Choice} choice */
function describe({ kind, station, other, by }) {
  switch (kind) {
    case 'near':
      return `${by} said that station ${station} is near station ${other}.`;
    case 'forbid':
      return `${by} forbade a tie between stations ${station} and ${other}.`;
    case 'leave_out':
      return `${by} left station ${station} out.`;
    default:
      return `${by} accepted the place of station ${station}.`;
  }
}

/**
 * @param {string} projectID
 * @param {Choice[]} choices
 */
export function choicesCard(projectID, choices) {
  /** @param {Choice} choice */
  const undo = choice => async () => {
    await remove(path`/projects/${projectID}/registration/choices/${choice.choice_id}`);
  };
  return el('div', 'card',
    heading('What the map takes on trust'),
    choices.map(choice => el('div', 'line', p(describe(choice)), isPerson() && button('', 'Undo', undo(choice)))));
}
