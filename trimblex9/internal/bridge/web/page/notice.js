// The one message about what came of a tap. It goes at the next tap, edit or change of tab, or when its cause does.

import { byId } from './dom.js';

const READING_MS = 15_000;

let timer = 0;
let awaitsLink = false;

/**
 * @param {string} text empty to take the message down
 * @param {{untilLinked?: boolean, lasting?: boolean}} options how long it stays, if not just long enough to be read
 */
export function say(text, { untilLinked = false, lasting = false } = {}) {
  byId('notice-text').textContent = text;
  byId('notice').hidden = !text;
  awaitsLink = untilLinked;
  clearTimeout(timer);
  if (text && !untilLinked && !lasting) timer = setTimeout(say, READING_MS, '');
}

/** Hears that the page has just been drawn from fresh replies. */
export function linked() {
  if (awaitsLink) say('The bridge answers again. The page now shows whether your last tap counted.');
}

byId('notice-close').onclick = () => say('');
addEventListener('hashchange', () => say(''));
addEventListener('input', () => say(''));
