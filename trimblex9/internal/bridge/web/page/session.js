// Who is signed in, and where their token is kept.

/** @import {Caller} from './types.js' */

const TOKEN = 'x9-token';
// A token kept for one tab holds only while that tab's SPELL equals the browser's. Signing out removes the
// browser's, and so reaches tabs that are asleep.
const SPELL = 'x9-spell';

/** Returns 128 random bits in hex. */
export function randomText() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, byte => byte.toString(16).padStart(2, '0')).join('');
}

export function storedToken() {
  const spell = localStorage.getItem(SPELL);
  const tabHolds = spell !== null && sessionStorage.getItem(SPELL) === spell;
  return tabHolds ? sessionStorage.getItem(TOKEN) : localStorage.getItem(TOKEN);
}

/**
 * @param {string} token
 * @param {boolean} remember beyond this tab
 */
export function keepToken(token, remember) {
  sessionStorage.clear();
  if (remember) {
    localStorage.setItem(TOKEN, token);
    return;
  }
  const spell = localStorage.getItem(SPELL) ?? randomText();
  localStorage.setItem(SPELL, spell);
  sessionStorage.setItem(SPELL, spell);
  sessionStorage.setItem(TOKEN, token);
}

/** Signs every tab of this browser out. */
export function forgetToken() {
  sessionStorage.clear();
  localStorage.clear();
}

/** @type {Caller} */
export const me = { name: '', role: 'viewer' };

export const isPerson = () => me.role === 'operator' || me.role === 'admin';
