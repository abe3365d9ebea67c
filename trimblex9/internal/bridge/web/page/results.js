// What a run measured: where, how large, and what a person corrected.

import { get, path } from './api.js';
import { aside, bold, el, heading, p } from './dom.js';
import { isBox } from './fields.js';
import { picture } from './picture.js';
import { clock, describeCorrection, spaced } from './text.js';

/** @import {FullRun, Measurement, Recipe, Run} from './types.js' */

/** @type {Map<string, Recipe>} by run, since a run keeps the recipe that it began with */
const recipes = new Map();

/**
 * @param {Run} run
 * @returns {Promise<FullRun>}
 */
export async function withRecipe(run) {
  const recipe = recipes.get(run.run_id) ?? (await get(path`/runs/${run.run_id}/recipe`));
  recipes.set(run.run_id, recipe);
  return { ...run, recipe };
}

/**
 * @param {Run} run
 * @param {string} [stepID]
 */
export const outputOf = (run, stepID) => run.steps.find(step => step.step_id === stepID)?.output;

/**
 * Only the bridge's own steps are believed about what was measured.
 * @param {FullRun} run
 */
export function measurementOf(run) {
  const measuring = run.recipe.steps.filter(step => step.operation_id === 'measureOpening');
  const outputs = measuring.map(step => outputOf(run, step.step_id));
  return /** @type {Measurement | undefined} */ (outputs.findLast(Boolean));
}

/**
 * Shows the box that was last marked, in the scan that it was marked in.
 * @param {FullRun} run
 */
function markedBox(run) {
  const marking = run.recipe.steps.findLast(step => step.preview_of && outputOf(run, step.step_id)?.box);
  const box = outputOf(run, marking?.step_id)?.box;
  const scanID = outputOf(run, marking?.preview_of)?.scan_id;
  if (!isBox(box) || typeof scanID !== 'string') return undefined;
  return picture(path`/scans/${scanID}/preview`, 'Where it is', zoom => {
    zoom.mark(box);
    zoom.focus(box);
  });
}

/** @param {Measurement} measured */
function measuredSize({ opening_width_mm: width, opening_height_mm: height, uncertainty_mm: doubt }) {
  if (width === null || height === null) return 'The scanner found no size.';
  return `The scanner measured ${width} mm wide by ${height} mm high, ± ${doubt} mm.`;
}

/**
 * @param {FullRun} run
 * @param {Measurement} measured
 */
export function evidence(run, measured) {
  const failed = measured.checks.filter(check => !check.ok);
  return [
    p(measuredSize(measured)),
    ...failed.map(check => el('p', 'failed', `Failed the check “${spaced(check.name)}”. ${check.detail ?? ''}`)),
    markedBox(run),
    picture(path`/measurements/${measured.measurement_id}/evidence`, 'What was measured'),
  ];
}

/**
 * @param {FullRun} run one that has succeeded
 * @param {string} projectName
 */
export function resultCard(run, projectName) {
  const measured = measurementOf(run);
  const corrections = measured ? (measured.corrections ?? []) : run.interventions.corrections;
  /** @param {'opening_width_mm' | 'opening_height_mm'} field */
  const final = field => corrections.findLast(c => c.field === field)?.given ?? measured?.[field];
  const width = final('opening_width_mm');
  const height = final('opening_height_mm');
  return el('div', 'card',
    heading(`${run.recipe.title}: done`),
    run.finished_at && aside(`In ${projectName}, at ${clock(run.finished_at)}`),
    Boolean(width && height) && el('p', 'size', `${width} × ${height} mm`),
    corrections.map(correction => p(bold(describeCorrection(correction)))),
    measured && evidence(run, measured));
}
