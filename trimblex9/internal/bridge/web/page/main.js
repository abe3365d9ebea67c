// Starts the page, and keeps it fresh. The status line, the work and the open tab are each fetched by themselves,
// so that approving and stopping wait for nothing else.

import { get, insist, messageOf, Refusal, Silence, sleep, watch } from './api.js';
import { byId, drawn, el, p, show } from './dom.js';
import { drawLog } from './log.js';
import { linked } from './notice.js';
import { drawPermission } from './permission.js';
import { drawScans } from './scans.js';
import { pairingCode, signIn } from './signin.js';
import { drawSite } from './site.js';
import { followStatus } from './status.js';
import { drawWork } from './work.js';

/** @import {Project, Visit} from './types.js' */

const POLL_MS = 5000;
const REST_MS = 300;

/** @type {Record<string, (visit: Visit) => Promise<void>>} */
const TABS = { now: drawSite, scans: drawScans, allow: drawPermission, log: drawLog };
const currentTab = () => Object.keys(TABS).find(tab => `#${tab}` === location.hash) ?? 'now';

const chooser = /** @type {HTMLSelectElement} */ (byId('project'));

/** @type {Project[]} */
let projects = [];
/** @type {string | undefined} The project on show. Once there is one, only the person changes it. */
let shownID;
/** @type {string | null | undefined} The project of the newest job: null if there is none, undefined until known. */
let workedID;

/** @param {?string} [id] */
const find = id => projects.find(project => project.project_id === id);

/** @param {string} id */
const nameOf = id => find(id)?.name ?? 'its project';

/** @type {Map<Function, string>} why each drawing last failed, until it succeeds */
const faults = new Map();

/** @param {string} why */
const faultLine = why => el('p', 'failed', `This may be out of date. ${why}`);

/**
 * Returns a function that draws now, or once more after the drawing that is under way.
 * @param {() => Promise<void>} draw
 */
function refresher(draw) {
  let drawing = false;
  let stale = false;
  return async () => {
    stale = true;
    if (drawing || document.hidden) return;
    drawing = true;
    while (stale) {
      stale = false;
      faults.set(draw, await draw().then(() => '', messageOf));
      show(byId('faults'), [...faults.values()].filter(Boolean).map(why => drawn(faultLine, why)));
      await sleep(REST_MS);
    }
    drawing = false;
  };
}

const refreshWork = refresher(async () => {
  const jobs = await drawWork(nameOf);
  const before = workedID;
  workedID = jobs[0]?.project_id ?? null;
  linked();
  if (workedID !== before) refreshTab();
});

const refreshProjects = refresher(async () => {
  const before = JSON.stringify(projects);
  try {
    projects = await get('/projects');
  } catch (error) {
    // The status line tells of a scanner or a bridge that is away.
    if (!(error instanceof Silence || (error instanceof Refusal && error.status > 500))) throw error;
  }
  if (JSON.stringify(projects) !== before) refresh();
});

const refreshTab = refresher(async () => {
  if (workedID === undefined) return;
  shownID ??= (find(workedID) ?? projects.at(-1))?.project_id;
  const elsewhere = find(workedID);
  show(chooser, projects.map(project => drawn(option, project.project_id, project.name)));
  chooser.value = shownID ?? '';
  show(byId('elsewhere'), [elsewhere && workedID !== shownID && drawn(offer, elsewhere.project_id, elsewhere.name)]);
  await TABS[currentTab()]({ project: find(shownID), nameOf });
});

function refresh() {
  refreshWork();
  refreshProjects();
  refreshTab();
}

/**
 * @param {string} value
 * @param {string} name
 */
function option(value, name) {
  return el('option', { value }, name);
}

/**
 * @param {string} id
 * @param {string} name
 */
function offer(id, name) {
  const onclick = () => choose(id);
  return el('div', 'card', p(`The latest work is in ${name}.`), el('button', { onclick }, `Show ${name}`));
}

/** @param {string} id */
function choose(id) {
  shownID = id;
  // On a slow link, the old project's forms must not stay under the new one's name.
  for (const part of ['site', 'scans', 'allow', 'log']) show(byId(part), []);
  refreshTab();
}

function showTab() {
  for (const link of byId('tabs').querySelectorAll('a')) {
    const current = link.hash === `#${currentTab()}`;
    link.ariaCurrent = current ? 'page' : null;
    byId(link.hash.slice(1)).hidden = !current;
  }
  scrollTo(0, 0);
  refresh();
}

addEventListener('hashchange', () => pairingCode() && location.reload());
await signIn();
followStatus(await insist(() => get('/rules')), () => location.reload());
document.body.classList.add('signed-in');
byId('entrance').remove();
chooser.onchange = () => choose(chooser.value);
addEventListener('hashchange', showTab);
document.addEventListener('acted', refresh);
document.addEventListener('visibilitychange', refresh);
setInterval(refresh, POLL_MS);
showTab();
watch(refresh);
