// The cards that wait for a person's answer.

import { path, post } from './api.js';
import { button, count, el, onSubmit, picture, spaced, words } from './dom.js';
import { ledger } from './site.js';

const VIA = 'on the web page';

export function describeScan({ kind, mode, color }) {
  return `${kind === 'area' ? 'Close-up' : 'Full dome'}, ${mode}${color ? ', with colour photos' : ''}`;
}

export function heldScan(job) {
  const approve = body => () => post(path`/jobs/${job.job_id}/approve`, body);
  return el('div.card.ask',
    el('h2', 'Start a scan?'),
    el('p', el('b', describeScan(job.request))),
    el('p', `In ${job.project_name}, asked by ${job.requested_by}. The head will turn and the laser will fire.`),
    words(job.request.note),
    el('div.row.person', button('stop', 'Deny', () => post(path`/jobs/${job.job_id}/cancel`)), button('go', 'Approve', approve({}))),
    job.run_id && button('person', 'Approve this and the rest of its run', approve({ run: true })));
}

export function readyMission(mission, projectName) {
  const sign = () => post(path`/projects/${mission.project_id}/mission/sign-off`, { confirmed_via: VIA, revision: mission.revision });
  const declined = mission.targets.filter(target => target.status === 'declined').length;
  return el('div.card.ask',
    el('h2', 'Ready to leave?'),
    el('p', el('b', mission.goal), ` (${projectName})`),
    words(mission.ready_summary),
    declined > 0 && el('p', el('b', `${count(declined, 'target')} will not be scanned.`)),
    ledger(mission),
    button('go.person', 'Sign the job off', sign));
}

export function waitingStep(run, recipe, projectName) {
  const definition = recipe.steps.find(step => step.step_id === run.current_step_id);
  const { proposal } = run.steps.find(step => step.step_id === run.current_step_id);
  const output = id => run.steps.find(step => step.step_id === id)?.output;
  // Only the bridge's own steps are believed about which measurement to show.
  const measured = recipe.steps.filter(step => step.operation_id === 'measureOpening').map(step => output(step.step_id)).findLast(Boolean);
  const previewed = output(definition.preview_of)?.scan_id;
  const preview = previewed && picture(path`/scans/${previewed}/preview`, 'The scan');
  const fields = (definition.needs ?? []).map(name => field(name, proposal?.input[name], preview));
  const form = el('form.card.ask',
    el('h2', definition.title || definition.step_id),
    el('p.aside', `${recipe.title}, in ${projectName}`),
    el('p', definition.instructions),
    measured && picture(path`/measurements/${measured.measurement_id}/evidence`, 'What was measured'),
    preview,
    proposal?.note && [el('p.aside', `Proposed by ${proposal.by}:`), words(proposal.note)],
    fields.map(({ node }) => node),
    el('div.row.person', button('stop', 'Cancel run', () => post(path`/runs/${run.run_id}/cancel`)), el('button.go', 'Confirm')));
  return onSubmit(form, () => {
    const input = { ...Object.fromEntries(fields.map(({ name, read }) => [name, read()])), confirmed_via: VIA };
    return post(path`/runs/${run.run_id}/advance`, { step_id: definition.step_id, input: { ...proposal?.input, ...input } });
  });
}

// field asks for one value, of the proposal's type if there is one.
function field(name, proposed, preview) {
  if (name === 'box' && preview) return boxField(proposed, preview);
  const isText = typeof proposed === 'string';
  const input = el('input', { name, required: true, value: isText ? proposed : JSON.stringify(proposed) ?? '' });
  if (typeof proposed === 'number') Object.assign(input, { type: 'number', step: 'any', inputMode: 'decimal' });
  const read = () => {
    if (input.type === 'number') return input.valueAsNumber;
    try {
      return isText ? input.value : JSON.parse(input.value);
    } catch {
      return input.value;
    }
  };
  return { name, read, node: el('label', spaced(name), input) };
}

// boxField takes two taps on the preview as opposite corners.
function boxField(box, preview) {
  let corner;
  const mark = el('div.marked');
  const draw = () => {
    const { naturalWidth: width, naturalHeight: height } = preview.querySelector('img');
    const across = pixels => `${100 * pixels / width}%`, down = pixels => `${100 * pixels / height}%`;
    Object.assign(mark.style, { left: across(box.x0), top: down(box.y0), width: across(box.x1 - box.x0), height: down(box.y1 - box.y0) });
    preview.append(mark);
  };
  preview.addEventListener('load', () => box && draw(), true);
  preview.onclick = ({ target, offsetX, offsetY }) => {
    if (!target.naturalWidth) return;
    const scale = target.naturalWidth / target.clientWidth;
    const x = Math.round(offsetX * scale), y = Math.round(offsetY * scale);
    const [otherX, otherY] = corner ?? [x, y];
    box = { x0: Math.min(x, otherX), y0: Math.min(y, otherY), x1: Math.max(x, otherX), y1: Math.max(y, otherY) };
    corner = corner ? undefined : [x, y];
    draw();
  };
  const read = () => {
    if (!box || corner) throw new Error('Tap two opposite corners in the picture first.');
    return box;
  };
  return { name: 'box', read, node: el('p.aside', 'Tap two opposite corners of the box.') };
}
