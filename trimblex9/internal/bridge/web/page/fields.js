// The fields of a run's step. Each follows the latest proposal until the person has touched it.

import { path } from './api.js';
import { aside, el } from './dom.js';
import { picture } from './picture.js';
import { fieldName, unitOf, valueText } from './text.js';

/** @import {Box} from './types.js' */
/** @import {Zoom} from './zoom.js' */

/**
 * @typedef {object} Field
 * @property {HTMLElement} node
 * @property {boolean} touched
 * @property {(value: unknown) => void} write
 * @property {() => unknown} read it throws an Error that says what is wrong
 */

/**
 * Asks for one value, of the kind that its proposal or its unit shows.
 * @param {string} name
 * @param {unknown} proposed
 * @returns {Field}
 */
export function valueField(name, proposed) {
  if (typeof proposed === 'boolean') return choiceField(name, false);
  if (typeof proposed === 'number' || unitOf(name)) return textField(name, 'decimal', text => readNumber(name, text));
  if (proposed === undefined) return choiceField(name, true);
  return textField(name, 'text', typeof proposed === 'string' ? String : readAny);
}

/**
 * Reads a number with a decimal point or comma, and with or without the field's unit.
 * @param {string} name
 * @param {string} text
 */
function readNumber(name, text) {
  const digits = text.replace(new RegExp(`\\s*${unitOf(name) ?? ''}\\s*$`, 'i'), '').trim();
  if (/^-?[1-9]\d{0,2},\d{3}$/.test(digits)) {
    throw new Error(`${fieldName(name)}: write ${digits.replace(',', '')} or ${digits.replace(',', '.')}.`);
  }
  if (!/^-?(\d+[.,]?|\d*[.,]\d+)$/.test(digits)) throw new Error(`${fieldName(name)} must be a number.`);
  return Number(digits.replace(',', '.'));
}

/** @param {string} text */
function readAny(text) {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/**
 * @param {string} name
 * @param {'decimal' | 'text'} inputMode
 * @param {(text: string) => unknown} parse
 */
function textField(name, inputMode, parse) {
  const input = el('input', { name, inputMode, required: true, autocomplete: 'off' });
  /** @type {Field} */
  const field = {
    node: el('label', '', fieldName(name), input),
    touched: false,
    write: value => (input.value = valueText(value)),
    read: () => parse(input.value),
  };
  input.oninput = () => (field.touched = true);
  return field;
}

/**
 * Asks for yes or no.
 * @param {string} name
 * @param {boolean} orText also take a typed answer, since a recipe does not say what kind it wants
 */
function choiceField(name, orText) {
  const yes = el('input', { type: 'radio', name });
  const no = el('input', { type: 'radio', name });
  const typed = el('input', { autocomplete: 'off' });
  /** @type {Field} */
  const field = {
    node: el('fieldset', '',
      el('legend', '', fieldName(name)),
      el('div', 'row', el('label', 'choice', yes, 'Yes'), el('label', 'choice', no, 'No')),
      orText && el('label', 'aside', 'Or another answer', typed)),
    touched: false,
    write(value) {
      yes.checked = value === true;
      no.checked = value === false;
      typed.value = typeof value === 'boolean' ? '' : valueText(value);
    },
    read() {
      if (yes.checked || no.checked) return yes.checked;
      if (typed.value.trim()) return readAny(typed.value);
      throw new Error(`${fieldName(name)} needs an answer.`);
    },
  };
  field.node.oninput = ({ target }) => {
    field.touched = true;
    if (target !== typed) typed.value = '';
    if (target === typed) [yes, no].forEach(choice => (choice.checked = false));
  };
  return field;
}

/**
 * @param {unknown} value
 * @returns {value is Box}
 */
export function isBox(value) {
  return ['x0', 'y0', 'x1', 'y1'].every(edge => typeof Object(value)[edge] === 'number');
}

/**
 * Takes two taps on a scan's preview as opposite corners of a box.
 * @param {string} scanID
 * @param {boolean} wraps the preview is of a dome, so a box may cross its seam
 */
export function boxField(scanID, wraps) {
  /** @type {Box | undefined} */
  let box;
  /** @type {{x: number, y: number} | undefined} */
  let corner;
  /** @type {Zoom | undefined} */
  let zoom;

  /** @param {{clientX: number, clientY: number}} point */
  function markCorner(point) {
    if (!zoom) return;
    const pixel = zoom.pixelAt(point);
    const here = { x: Math.round(pixel.x), y: Math.round(pixel.y) };
    box = between(corner ?? here, here, wraps ? zoom.image.naturalWidth : Infinity);
    corner = corner ? undefined : here;
    field.touched = true;
    zoom.mark(box);
    zoom.pane.dispatchEvent(new Event('input', { bubbles: true }));
  }

  function showBox() {
    if (!zoom || !box) return;
    zoom.mark(box);
    zoom.focus(box);
  }

  /** @param {Zoom} shown */
  function begin(shown) {
    const startingZoom = 3;
    zoom = shown;
    shown.sheet.onclick = markCorner;
    shown.pane.onkeydown = ({ key }) => key !== 'Enter' || markCorner(shown.middle());
    shown.zoomTo(startingZoom);
    showBox();
  }

  /** @type {Field} */
  const field = {
    node: el('div', '',
      aside('Pinch and drag to find it. Then tap two opposite corners of the box.'),
      picture(path`/scans/${scanID}/preview`, 'The scan to mark', begin)),
    touched: false,
    write(value) {
      box = isBox(value) ? value : box;
      showBox();
    },
    read() {
      if (!box || corner) throw new Error('Tap two opposite corners in the picture first.');
      return box;
    },
  };
  return field;
}

/**
 * Returns the box between two corners, the short way round.
 * @param {{x: number, y: number}} a
 * @param {{x: number, y: number}} b
 * @param {number} circle pixels in a whole turn
 * @returns {Box}
 */
function between(a, b, circle) {
  const left = Math.min(a.x, b.x);
  const right = Math.max(a.x, b.x);
  const [x0, x1] = right - left > circle / 2 ? [right, left] : [left, right];
  return { x0, y0: Math.min(a.y, b.y), x1, y1: Math.max(a.y, b.y) };
}
