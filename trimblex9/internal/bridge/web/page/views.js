// What each tab fetches and shows.

import { get, path } from './api.js';
import { heldScan, readyMission, waitingStep } from './asks.js';
import { activeJob, activeRun, failure, grantCard, logEntry, notice, scanCard, showProgress } from './cards.js';
import { byId, show } from './dom.js';
import { minimap, missionCard, nextStation } from './site.js';

const recipes = new Map(); // by run, since a run keeps the recipe that it began with

async function recipeOf(run) {
  if (!recipes.has(run.run_id)) recipes.set(run.run_id, await get(path`/runs/${run.run_id}/recipe`));
  return recipes.get(run.run_id);
}

let settling;

// showAsks makes the buttons wait a moment after a change, so that a tap meant for one card cannot land on another.
function showAsks(asks) {
  const container = byId('asks');
  if (show(container, asks)) {
    container.inert = true;
    clearTimeout(settling);
    settling = setTimeout(() => { container.inert = false; }, 700);
  }
  Object.assign(byId('waiting'), { textContent: asks.length, hidden: asks.length === 0 });
  document.title = asks.length ? `(${asks.length}) X9 bridge` : 'X9 bridge';
}

// work shows what waits and what runs in every project, oldest first.
export async function work({ jobs, nameOf }) {
  const [runs, missions] = await Promise.all([get('/runs?limit=50'), get('/missions')]);
  const open = await Promise.all(runs.filter(run => !run.finished_at).reverse().map(async run => [run, await recipeOf(run)]));
  const isPersons = ([run, recipe]) =>
    run.waiting_for === 'input' && recipe.steps.find(step => step.step_id === run.current_step_id).review !== 'final';
  showAsks([
    ...jobs.filter(job => job.state === 'awaiting_approval').reverse().map(job => [heldScan, job]),
    ...open.filter(isPersons).map(([run, recipe]) => [waitingStep, run, recipe, nameOf(run.project_id)]),
    ...missions.filter(mission => mission.state === 'ready').map(mission => [readyMission, mission, nameOf(mission.project_id)]),
  ]);

  const active = jobs.filter(job => ['queued', 'running'].includes(job.state)).reverse();
  const recentFailure = (what, last) =>
    last?.state === 'failed' && Date.now() - new Date(last.finished_at) < 15 * 60_000 && [failure, what, last.problem, last.finished_at];
  show(byId('work'), [
    ...active.map(job => [activeJob, job.job_id, job.kind, job.request]),
    recentFailure('The last scan', jobs.find(job => job.kind === 'scan')),
    recentFailure('The last run', runs[0]),
    ...open.filter(pair => !isPersons(pair)).map(([run, recipe]) => [activeRun, run, recipe, nameOf(run.project_id)]),
  ]);
  active.forEach(showProgress);
}

const orNone = error => {
  if (error.status !== 404) throw error;
};

export const tabs = {
  async now({ project }) {
    if (!project) return show(byId('site'), [[notice, 'There is no project yet. The agent makes one.']]);
    const [registration, mission, proposals] = await Promise.all([
      get(path`/projects/${project}/registration`), get(path`/projects/${project}/mission`).catch(orNone), get('/next-stations'),
    ]);
    const { stations, summary, updated_at: updated } = registration;
    const latest = proposals.find(proposal => proposal.project_id === project);
    const ahead = latest && (mission?.state ?? 'active') === 'active' && stations.every(({ station }) => station <= latest.station);
    return show(byId('site'), [
      ahead && [nextStation, latest],
      stations.length ? [minimap, project, summary, stations, updated, mission?.revision] : [notice, 'The map appears after the first full dome.'],
      mission && mission.state !== 'ready' && [missionCard, mission],
    ]);
  },

  async scans({ project }) {
    const scans = project ? await get(path`/scans?project_id=${project}`) : [];
    show(byId('scans'), scans.length ? scans.map(scan => [scanCard, scan]) : [[notice, 'This project has no scans yet.']]);
  },

  async allow({ nameOf }) {
    const cards = (await get('/grants')).map(grant => [grantCard, grant, nameOf(grant.project_id)]);
    show(byId('grants'), cards.length ? cards : [[notice, 'No permission is in force.']]);
  },

  async log() {
    show(byId('entries'), (await get('/log?limit=200')).reverse().map(entry => [logEntry, entry]));
  },
};
