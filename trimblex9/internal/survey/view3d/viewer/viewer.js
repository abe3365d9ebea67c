// The 3D view, with its controls.

import { followGestures } from './camera.js';
import { Points } from './points.js';
import { Stage } from './stage.js';

/** @import {Header, Vector} from './points.js' */
/** @import {Colouring} from './raster.js' */

const PHONE_POINTS = 2_000_000;
const CUT_BELOW_CEILING_M = 0.35;
const MARGIN_M = 0.3;
const HELP = 'Drag to turn, pinch or scroll to zoom, and move with two fingers or the right button. ' +
  'Tap two points for their distance.';

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {object} properties
 * @param {(Node | string)[]} children
 */
function make(tag, properties, ...children) {
  const node = document.createElement(tag);
  Object.assign(node, properties);
  node.append(...children);
  return node;
}

/** How many points this device should hold. */
function capacity() {
  const memoryGB = /** @type {{deviceMemory?: number}} */ (navigator).deviceMemory ?? 8;
  return memoryGB < 4 || Math.min(screen.width, screen.height) < 600 ? PHONE_POINTS : Infinity;
}

/**
 * @param {Vector[]} picks
 * @param {Vector} origin of the picks, in the project frame
 */
function describePicks([a, b], origin) {
  /** @param {Vector} pick */
  const place = pick => `(${pick.map((metres, axis) => (origin[axis] + metres).toFixed(3)).join(', ')})`;
  if (!b) return a ? `This point is at ${place(a)}. Tap the second point.` : HELP;
  const level = Math.hypot(b[0] - a[0], b[1] - a[1]);
  const rise = Math.abs(b[2] - a[2]);
  return `${Math.hypot(level, rise).toFixed(3)} m apart: ${level.toFixed(3)} m on the level and ` +
    `${rise.toFixed(3)} m in height. This is between two single points, each with the scanner’s noise: ` +
    `${place(a)} and ${place(b)}.`;
}

/** @param {Stage} stage */
function colouringControl(stage) {
  const names = ['height', ...(stage.points.header.has_intensity ? ['intensity'] : []), 'station'];
  const choice = make('select', { name: 'colouring' }, ...names.map(name => new Option(name)));
  choice.onchange = () => {
    stage.colouring = /** @type {Colouring} */ (choice.value);
    stage.paint();
  };
  return make('label', {}, 'Colour by', choice);
}

/**
 * Returns the controls of the heights that are shown. Indoors, the view starts on the lowest storey, cut open.
 * @param {Stage} stage
 */
function sliceControls(stage) {
  const { low, high, origin, storeys } = stage.points.header;
  const bottom = Math.min(low[2], storeys[0]?.floor ?? Infinity) - 2 * MARGIN_M;
  const top = Math.max(high[2], storeys.at(-1)?.ceiling ?? -Infinity) + MARGIN_M;
  const slices = [
    ...storeys.map(({ floor, ceiling }, i) => ({
      name: `storey ${i + 1}`,
      from: floor - MARGIN_M,
      to: ceiling - CUT_BELOW_CEILING_M,
    })),
    { name: 'everything', from: bottom, to: top },
  ];
  const choice = make('select', { name: 'storey' }, ...slices.map(({ name }) => new Option(name)));
  const range = { type: 'range', min: bottom.toFixed(2), max: top.toFixed(2), step: '0.01' };
  const from = make('input', { ...range, name: 'from' });
  const to = make('input', { ...range, name: 'to' });
  const fromText = make('span', {});
  const toText = make('span', {});

  function cut() {
    // A slider at its end cuts nothing off, since stray points lie beyond it.
    const floor = from.valueAsNumber > Number(range.min) + 0.005 ? from.valueAsNumber : -Infinity;
    const roof = to.valueAsNumber < Number(range.max) - 0.005 ? to.valueAsNumber : Infinity;
    stage.slice = { low: floor, high: roof };
    fromText.textContent = Number.isFinite(floor) ? `From z = ${(origin[2] + floor).toFixed(2)} m` : 'From the bottom';
    toText.textContent = Number.isFinite(roof) ? `To z = ${(origin[2] + roof).toFixed(2)} m` : 'To the top';
    stage.redraw();
  }

  function choose() {
    const slice = slices[choice.selectedIndex];
    from.valueAsNumber = slice.from;
    to.valueAsNumber = slice.to;
    stage.camera.pivot[2] = (slice.from + slice.to) / 2;
    cut();
  }

  choice.onchange = choose;
  from.oninput = cut;
  to.oninput = cut;
  choose();
  return [make('label', {}, 'Show', choice), make('label', {}, fromText, from), make('label', {}, toText, to)];
}

/** @param {Stage} stage */
function cameraControls(stage) {
  const { low, high } = stage.points.header;
  /**
   * @param {string} text
   * @param {() => void} move
   */
  const control = (text, move) => make('button', {
    type: 'button',
    onclick() {
      move();
      stage.redraw();
    },
  }, text);
  return [
    control('Whole site', () => stage.camera.frame(low, high)),
    control('From above', () => Object.assign(stage.camera, { turn: 0, tilt: Math.PI / 2 })),
    control('Go to the last pick', () => {
      const pick = stage.picks.at(-1);
      if (!pick) return;
      stage.camera.pivot = [...pick];
      stage.camera.zoom(2);
    }),
  ];
}

/**
 * Shows a view in a container, drawing as its lines arrive. It returns once all that suit the device are loaded.
 * @param {HTMLElement} container
 * @param {AsyncGenerator<string>} lines
 */
export async function showView(container, lines) {
  /** @type {Header} */
  const header = JSON.parse((await lines.next()).value);
  const points = new Points(header, capacity());
  const stage = new Stage(points);
  stage.camera.frame(header.low, header.high);
  Object.assign(stage.canvas, { tabIndex: 0, role: 'img', ariaLabel: 'The scanned points in 3D' });
  const picked = make('p', { role: 'status' }, HELP);
  const loaded = make('p', { className: 'loaded' });
  const controls = make('div', { className: 'controls' });
  controls.append(colouringControl(stage), ...sliceControls(stage), ...cameraControls(stage));
  container.replaceChildren(make('div', { className: 'view3d' }, stage.canvas, picked, controls, loaded));

  followGestures(stage.canvas, stage.camera, () => stage.redraw(), (x, y) => {
    const point = stage.pointAt(x, y);
    const earlier = stage.picks.length === 1 ? stage.picks : [];
    stage.picks = point ? [...earlier, point] : [];
    picked.textContent = describePicks(stage.picks, header.origin);
    stage.paint();
  });

  for await (const line of lines) {
    if (!(await points.add(line))) break;
    loaded.textContent = `Showing ${points.count.toLocaleString()} of ${header.scanned.toLocaleString()} points.`;
    stage.redraw();
  }
}
