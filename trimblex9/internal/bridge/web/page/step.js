// The card of a run's step that waits for an answer.

import { get, isRefusal, path, post } from './api.js';
import { aside, el, fill, heading, p, words } from './dom.js';
import { boxField, valueField } from './fields.js';
import { picture } from './picture.js';
import { evidence, measurementOf, outputOf } from './results.js';
import { isPerson } from './session.js';
import { button, pause, submitter } from './taps.js';
import { capital, fieldName, spaced, valueText, VIA } from './text.js';

/** @import {FullRun, Proposal, Run} from './types.js' */
/** @import {View} from './dom.js' */
/** @import {Field} from './fields.js' */

/** @param {FullRun} run that is not over */
export function currentStep(run) {
  const i = run.steps.findIndex(step => step.step_id === run.current_step_id);
  return { ...run.recipe.steps[i], proposal: run.steps[i].proposal };
}

/** @param {Run} run */
export function cancelRunButton({ run_id: id }) {
  return button('stop', 'Cancel run', async () => {
    /** @type {Run} */
    const run = await post(path`/runs/${id}/cancel`);
    if (run.state !== 'cancelled') return `The run had already ${run.state}, so nothing was cancelled.`;
  });
}

/**
 * The card keeps what the person has typed or marked, whatever is proposed meanwhile.
 * @param {FullRun} run
 * @param {string} projectName
 * @returns {View<Proposal | undefined>}
 */
export function stepCard(run, projectName) {
  const step = currentStep(run);
  const scanID = /** @type {string | undefined} */ (outputOf(run, step.preview_of)?.scan_id);
  const isDome = run.recipe.steps.find(s => s.step_id === step.preview_of)?.arguments?.kind === 'full_dome';
  const needs = isPerson() ? (step.needs ?? []) : [];
  const marks = scanID !== undefined && needs.includes('box');
  const fields = new Map(needs.map(name => [
    name,
    marks && name === 'box' ? boxField(scanID, isDome) : valueField(name, step.proposal?.input[name]),
  ]));
  const measured = measurementOf(run);
  const proposed = el('div', '');
  let proposal = step.proposal;

  const form = el('form', 'card ask');
  const confirm = submitter(form, 'Confirm', () => {
    const given = Object.fromEntries([...fields].map(([name, field]) => [name, field.read()]));
    return answer(run, step.step_id, { ...proposal?.input, ...given, confirmed_via: VIA });
  });
  fill(form,
    heading(step.title || capital(spaced(step.step_id))),
    aside(`${run.recipe.title}, in ${projectName}`),
    p(step.instructions),
    measured && evidence(run, measured),
    !marks && scanID && picture(path`/scans/${scanID}/preview`, 'The scan'),
    proposed,
    [...fields.values()].map(field => field.node),
    isPerson() && el('div', 'row', cancelRunButton(run), confirm));

  return {
    node: form,
    update(latest) {
      proposal = latest;
      if (!latest) return;
      fill(proposed, describeProposal(latest, fields));
      fields.forEach((field, name) => field.touched || field.write(latest.input[name]));
      pause(confirm);
    },
  };
}

/**
 * Lists the proposed values that no field will show.
 * @param {Proposal} proposal
 * @param {Map<string, Field>} fields
 */
function describeProposal({ by, note, input }, fields) {
  const unshown = Object.entries(input).filter(([name]) => fields.get(name)?.touched ?? true);
  const stays = [...fields.values()].some(field => field.touched);
  return [
    aside(`Proposed by ${by}${stays ? '. What you entered stays' : ''}:`),
    words(note),
    ...unshown.map(([name, value]) => p(`${fieldName(name)}: ${valueText(value)}`)),
  ];
}

/**
 * @param {Run} run
 * @param {string} stepID
 * @param {object} input
 */
async function answer({ run_id: id }, stepID, input) {
  try {
    await post(path`/runs/${id}/advance`, { step_id: stepID, input });
  } catch (error) {
    if (!isRefusal(error, 409)) throw error;
    /** @type {Run} */
    const now = await get(path`/runs/${id}`);
    const why = now.state === 'cancelled' ? 'The run had been cancelled' : 'That step had already been answered';
    return `${why}, so this answer was not taken.`;
  }
}
