// The project as a whole: its 3D view, and the files for the client.

import { path, post, stream } from './api.js';
import { aside, el, fill, heading, p } from './dom.js';
import { me } from './session.js';
import { button } from './taps.js';
import { capital, clock } from './text.js';

/** @import {Handover, Job, Project} from './types.js' */
/** @import {View} from './dom.js' */

// The viewer is the report's too, and is served here from its own package.
const VIEWER = './view3d/viewer.js';

/** @param {ReadableStream<Uint8Array<ArrayBuffer>>} body */
async function* linesOf(body) {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  try {
    let rest = '';
    for (let part = await reader.read(); !part.done; part = await reader.read()) {
      const [end, ...others] = part.value.split('\n');
      const lines = [rest + end, ...others];
      rest = lines.pop() ?? '';
      yield* lines;
    }
  } finally {
    await reader.cancel(); // a phone stops once it has as many points as it can hold
  }
}

/**
 * The points are fetched only when asked for, since they are many.
 * @param {string} projectID
 * @returns {View<?string>} told the time of the registration
 */
export function viewCard(projectID) {
  const holder = el('div', '');
  const open = button('', 'Show the site in 3D', async () => {
    const asked = registered;
    fill(holder, aside('The bridge is thinning the points…'));
    try {
      /** @type {typeof import('../../../survey/view3d/viewer/viewer.js')} */
      const { showView } = await import(VIEWER);
      const reply = await stream(path`/projects/${projectID}/view`);
      if (reply.body) await showView(holder, linesOf(reply.body));
    } catch (error) {
      if (!holder.querySelector('canvas')) fill(holder);
      throw error instanceof TypeError ? new Error('The link dropped before all the points had come.') : error;
    }
    open.hidden = asked === registered;
  });
  /** @type {?string} */
  let registered = null;
  return {
    node: el('div', 'card', heading('3D view'), holder, open),
    update(now) {
      registered = now;
      open.hidden = false;
      if (holder.hasChildNodes()) open.textContent = 'Show the newer stations';
    },
  };
}

/** @param {number} bytes */
function size(bytes) {
  if (bytes >= 1e9) return `${(bytes / 1e9).toFixed(1)} GB`;
  return bytes >= 1e6 ? `${Math.round(bytes / 1e6)} MB` : `${Math.ceil(bytes / 1e3)} kB`;
}

/**
 * @param {Project} project
 * @param {Handover} handover
 * @param {{name: string, bytes: number}} file
 */
function saveButton(project, handover, { name, bytes }) {
  return button('', `Save ${name} (${size(bytes)})`, async () => {
    const reply = await stream(path`/projects/${project.project_id}/handover/${handover.handover_id}/${name}`);
    const data = await reply.blob().catch(() => {
      throw new Error(`The link dropped, so ${name} was not saved.`);
    });
    const href = URL.createObjectURL(data);
    el('a', { href, download: `${project.name}-${name}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  });
}

/**
 * @param {Project} project
 * @param {Handover | undefined} handover the last that was made
 * @param {Pick<Job, 'state' | 'phase' | 'problem'> | undefined} job the last that was to make one
 */
export function handoverCard(project, handover, job) {
  const making = job?.state === 'running';
  /** @param {boolean} imperial */
  const make = imperial => async () => {
    await post(path`/projects/${project.project_id}/handover`, { imperial });
  };
  const [report, ...others] = handover?.current ? handover.files.toReversed() : [];
  return el('div', 'card',
    heading('Handover'),
    making && p(`${capital(job.phase ?? 'waiting')}…`),
    job?.problem && el('p', 'failed', `It could not be made: ${job.problem.detail}. ${job.problem.hint ?? ''}`),
    handover && aside(`Made at ${clock(handover.made_at)} for ${handover.made_by}.`),
    handover && !handover.current && p('It no longer shows the project as it is, or its files have gone.'),
    !handover && p('The report, the plans and the point clouds, for the client.'),
    handover?.current && [
      ...(handover.warnings ?? []).map(warning => el('p', 'words', warning)),
      saveButton(project, handover, report),
      el('details', '',
        el('summary', '', 'The other files'),
        others.toReversed().map(file => saveButton(project, handover, file))),
    ],
    !making && me.role !== 'viewer' && [
      !handover?.current && button('go', 'Make the handover', make(false)),
      handover?.current && handover.imperial
        ? button('', 'Make it in metres', make(false))
        : button('', 'Make it in feet and inches', make(true)),
    ]);
}
