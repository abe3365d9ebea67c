// The top of Now: what waits for a person and what runs, in every project, and how the last work ended.

import { bridgeNow, get } from './api.js';
import { aside, byId, drawn, el, heading, kept, p, pill, show } from './dom.js';
import { readyCard } from './mission.js';
import { resultCard, withRecipe } from './results.js';
import { activeCard, describeProblem, endedCard, heldCard } from './scan.js';
import { isPerson } from './session.js';
import { scannerIsReady, showStop } from './status.js';
import { cancelRunButton, currentStep, stepCard } from './step.js';
import { untouched } from './taps.js';
import { clock } from './text.js';

/** @import {FullRun, Job, Mission, Proposal, Run, Visit} from './types.js' */
/** @import {Item, Tone, View} from './dom.js' */

const RECENT_MS = 15 * 60_000;

/** @param {{finished_at: ?string}} work */
const endedRecently = work => work.finished_at !== null && bridgeNow() - Date.parse(work.finished_at) < RECENT_MS;

/** @param {FullRun} run */
const asksPerson = run => run.waiting_for === 'input' && currentStep(run).review !== 'final';

/**
 * @param {Visit['nameOf']} nameOf
 * @returns {Promise<Job[]>} the latest jobs, newest first
 */
export async function drawWork(nameOf) {
  /** @type {[Job[], Run[], Mission[]]} */
  const [jobs, runs, missions] = await Promise.all([get('/jobs?limit=250'), get('/runs?limit=50'), get('/missions')]);
  const active = jobs.filter(job => job.state === 'queued' || job.state === 'running').reverse();
  showStop(active.filter(job => job.kind === 'scan'));

  const shown = await Promise.all(runs.filter((run, i) => i === 0 || !run.finished_at).map(withRecipe));
  const open = shown.filter(run => !run.finished_at).reverse();
  /**
   * @param {FullRun} run
   * @param {typeof stepCard} card
   */
  const runItem = (run, card) => {
    const key = [run.run_id, run.current_step_id, run.waiting_for].join();
    return kept(key, currentStep(run).proposal, () => card(run, nameOf(run.project_id)));
  };

  await untouched();
  showAsks([
    ...jobs.filter(job => job.state === 'awaiting_approval').reverse().map(job => drawn(heldCard, job)),
    ...open.filter(asksPerson).map(run => runItem(run, stepCard)),
    ...missions.filter(m => m.state === 'ready').map(m => drawn(readyCard, m, nameOf(m.project_id))),
  ]);
  show(byId('work'), [
    ...active.map(job => kept(job.job_id, job, () => activeCard(job))),
    ...open.filter(run => !asksPerson(run)).map(run => runItem(run, runCard)),
    ...endings(jobs.filter(job => job.kind === 'scan'), shown[0], nameOf),
  ]);
  return jobs;
}

/** @param {Item[]} asks */
function showAsks(asks) {
  show(byId('asks'), asks);
  byId('waiting').textContent = String(asks.length);
  byId('waiting').hidden = asks.length === 0;
  document.title = asks.length > 0 ? `(${asks.length}) X9 bridge` : 'X9 bridge';
}

/**
 * Says how the latest run ended, and the latest scans if that was not well, until another scan starts.
 * @param {Job[]} scans newest first
 * @param {FullRun | undefined} run the latest
 * @param {Visit['nameOf']} nameOf
 */
function endings(scans, run, nameOf) {
  const items = [];
  const ready = scannerIsReady();
  const runEnded = run && endedRecently(run);
  const latest = new Set([scans.find(job => job.started_at), scans.find(job => job.started_at ?? job.finished_at)]);
  for (const scan of latest) {
    if (!scan || !endedRecently(scan)) continue;
    const toldByRun = runEnded && scan.run_id === run.run_id && !scan.started_at;
    const wentWell = scan.state === 'succeeded' && !scan.result?.note;
    if (!toldByRun && !wentWell) items.push(drawn(endedCard, scan, ready));
  }
  if (!runEnded) return items;
  const where = nameOf(run.project_id);
  items.push(run.state === 'succeeded' ? drawn(resultCard, run, where) : drawn(unfinishedCard, run, where, ready));
  return items;
}

/**
 * @param {FullRun} run one that failed or was cancelled
 * @param {string} projectName
 * @param {boolean} ready the scanner is, now
 */
function unfinishedCard(run, projectName, ready) {
  const ending = run.state === 'failed' ? 'failed' : 'called off';
  return el('div', 'card',
    heading(`${run.recipe.title}: ${ending} at ${clock(run.finished_at ?? '')}`),
    aside(`In ${projectName}`),
    run.cancel_reason && p(`${run.cancel_reason}.`),
    run.problem && describeProblem(run.problem, ready));
}

/** @type {Record<string, Tone>} */
const STEP_TONES = { done: 'good', running: 'warn', waiting: 'warn' };

/**
 * Shows a run's progress, and lets the person take over a step that is the agent's to answer.
 * @param {FullRun} run
 * @param {string} projectName
 * @returns {View<Proposal | undefined>}
 */
function runCard(run, projectName) {
  const step = isPerson() && run.waiting_for === 'input' ? stepCard(run, projectName) : undefined;
  const lines = run.steps.map(({ step_id: id, state }, i) => {
    const shown = id === run.current_step_id && state === 'pending' ? 'running' : state;
    return el('div', 'line', pill(shown, STEP_TONES[shown]), run.recipe.steps[i].title || id);
  });
  const node = el('div', 'card',
    heading(run.recipe.title),
    aside(`In ${projectName}`),
    lines,
    step && el('details', '', el('summary', '', 'Answer for the agent'), step.node),
    isPerson() && cancelRunButton(run));
  return { node, update: step?.update };
}
