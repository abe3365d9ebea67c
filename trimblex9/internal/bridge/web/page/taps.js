// A tap means one thing. The page changes by itself, so three rules keep a tap on the control that was aimed at:
// nothing is redrawn under a finger; a button that has just appeared or moved waits a moment; and the second of
// two quick taps on one spot does nothing, whatever is there by then.

import { messageOf, Silence, sleep } from './api.js';
import { el } from './dom.js';
import { say } from './notice.js';

const PAUSE_MS = 700;
const MOVED_PX = 12;
const SAME_SPOT_PX = 48;
const LONGEST_PRESS_MS = 1000;
const CLICK_DELAY_MS = 100; // from a finger's lifting to its click

let pressedUntil = 0;
addEventListener('pointerdown', () => (pressedUntil = performance.now() + LONGEST_PRESS_MS), true);
addEventListener('pointerup', () => (pressedUntil = performance.now() + CLICK_DELAY_MS), true);
addEventListener('pointercancel', () => (pressedUntil = 0), true);

/** Waits until the page may be redrawn. */
export async function untouched() {
  const latest = performance.now() + LONGEST_PRESS_MS;
  while (performance.now() < Math.min(pressedUntil, latest)) await sleep(30);
}

/** @type {WeakMap<Element, number>} */
const pauses = new WeakMap();

/**
 * Makes a button wait, because it or its meaning has just changed.
 * @param {Element} control
 */
export function pause(control) {
  control.ariaDisabled = 'true';
  clearTimeout(pauses.get(control));
  pauses.set(control, setTimeout(() => (control.ariaDisabled = null), PAUSE_MS));
}

/** @type {WeakMap<Element, {x: number, y: number}>} where in the document each button last settled */
const places = new WeakMap();

function pauseMoved() {
  for (const control of document.querySelectorAll('main .acts')) {
    const box = control.getBoundingClientRect();
    const place = { x: box.x + scrollX, y: box.y + scrollY };
    const last = places.get(control);
    if (box.width === 0) {
      places.delete(control);
    } else if (!last || Math.hypot(place.x - last.x, place.y - last.y) > MOVED_PX) {
      places.set(control, place);
      pause(control);
    }
  }
}

new ResizeObserver(pauseMoved).observe(document.body);
new MutationObserver(pauseMoved).observe(document.body, {
  subtree: true,
  childList: true,
  attributeFilter: ['hidden', 'open'],
});

/** @type {MouseEvent | undefined} the last tap that did something, or repeated one that did */
let lastTap;

/** @param {MouseEvent} tap */
function repeats(tap) {
  if (!lastTap || tap.timeStamp - lastTap.timeStamp > PAUSE_MS) return false;
  return Math.hypot(tap.clientX - lastTap.clientX, tap.clientY - lastTap.clientY) < SAME_SPOT_PX;
}

/** @param {MouseEvent} tap */
function guard(tap) {
  const control = tap.target instanceof Element && tap.target.closest('button, a, summary');
  if (!control) return;
  pauseMoved();
  const repeated = tap.detail > 0 && repeats(tap); // a key's click has no detail, and no spot
  const early = control.ariaDisabled === 'true';
  if (control.matches('.acts') && (repeated || early)) {
    tap.preventDefault();
    tap.stopPropagation();
  }
  if (early && !repeated) {
    say('The page had just changed, so nothing was done. Look, and tap again.');
  } else {
    lastTap = tap;
  }
}

addEventListener('click', guard, true);

/** @typedef {() => Promise<string | void>} Work it returns what to tell the person, if anything */

/**
 * Runs what a control asks for, once at a time, and says what came of it.
 * @param {HTMLButtonElement} control
 * @param {Work} work
 */
async function act(control, work) {
  if (control.disabled) return;
  control.disabled = true;
  say('');
  try {
    say((await work()) ?? '');
  } catch (error) {
    const unknown = error instanceof Silence;
    const text = unknown ? 'The bridge did not answer, so that may or may not have been done.' : messageOf(error);
    say(text, { untilLinked: unknown });
  }
  control.disabled = false;
  pause(control); // on a slow link, the card is still the old one
  document.dispatchEvent(new Event('acted'));
}

/**
 * @param {'go' | 'stop' | ''} kind
 * @param {string} text
 * @param {Work} work
 */
export function button(kind, text, work) {
  const control = el('button', { type: 'button', className: `acts ${kind}` }, text);
  control.onclick = () => act(control, work);
  return control;
}

/**
 * Returns the button that submits a form.
 * @param {HTMLFormElement} form
 * @param {string} text
 * @param {Work} work
 */
export function submitter(form, text, work) {
  const control = el('button', 'acts go', text);
  form.onsubmit = event => {
    event.preventDefault();
    act(control, work);
  };
  return control;
}
