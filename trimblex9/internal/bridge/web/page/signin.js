// Signing in, by a pairing code or a pasted token, and signing out.

import { call, insist, isRefusal, messageOf, path, remove, Silence } from './api.js';
import { aside, byId, el, fill, p } from './dom.js';
import { say } from './notice.js';
import { forgetToken, keepToken, me, randomText, storedToken } from './session.js';
import { submitter } from './taps.js';

/** @import {Caller} from './types.js' */

const FAREWELL = 'x9-farewell';

/**
 * Returns the holder of a token, and refuses one that cannot use the page.
 * @param {string} token
 */
async function holderOf(token) {
  /** @type {Caller} */
  const caller = await call('GET', '/whoami', { token });
  if (caller.role === 'worker') throw new Error('That is a worker’s token. It cannot use this page.');
  return caller;
}

const stillTrying = () => say('The bridge does not answer. Still trying…', { lasting: true });

/** The code that `bridge pair` puts after the #, which a browser sends to no server. */
export const pairingCode = () => new URLSearchParams(location.hash.slice(1)).get('pair');

/**
 * Spends a code on a token that is made here. It is stored first, so that neither a lost reply nor a reload
 * can waste the code: the bridge takes the same pair again.
 * @param {string} code
 */
async function pair(code) {
  const key = `x9-pairing-${code}`;
  const token = localStorage.getItem(key) ?? randomText();
  localStorage.setItem(key, token);
  try {
    await insist(() => call('POST', '/phones', { body: { code, token } }), stillTrying);
    keepToken(token, true);
    say('');
  } catch (error) {
    say(messageOf(error), { lasting: true });
  }
  history.replaceState(null, '', location.pathname);
}

/**
 * Takes off what a chat or a word processor puts around a token.
 * @param {string} text
 */
const tidy = text => text.replace(/\p{Cf}/gu, '').replace(/^[\s"'`\p{Pi}\p{Pf}„‚]+|[\s"'`\p{Pi}\p{Pf}]+$/gu, '');

/** @returns {Promise<Caller>} once a token has been accepted */
function askForToken() {
  const token = el('input', { id: 'token', type: 'password', autocomplete: 'current-password', required: true });
  const remember = el('input', { id: 'remember', type: 'checkbox' });
  const form = el('form', '');
  return new Promise(resolve => {
    const enter = submitter(form, 'Sign in', async () => {
      try {
        const caller = await holderOf(tidy(token.value));
        keepToken(tidy(token.value), remember.checked);
        resolve(caller);
      } catch (error) {
        if (isRefusal(error, 401)) return 'The bridge does not know that token at this address.';
        return messageOf(error);
      }
    });
    enter.classList.remove('acts'); // nothing moves here
    fill(form,
      p('To sign a phone in, run ', el('code', '', 'trimblex9-mcp bridge pair'), ' and scan its code.'),
      el('label', '', 'Or paste a token', token),
      aside('To approve and sign off, use the content of ', el('code', '', 'operator.token'), '.'),
      el('label', 'tick', remember, 'Stay signed in on this device'),
      enter);
    fill(byId('entrance'), form);
  });
}

/** @returns {Promise<Caller | undefined>} */
async function resume() {
  const token = storedToken();
  if (!token) return undefined;
  let waited = false;
  try {
    const caller = await insist(() => holderOf(token), () => {
      waited = true;
      stillTrying();
    });
    if (waited) say('');
    return caller;
  } catch (error) {
    const unknown = isRefusal(error, 401);
    if (unknown) forgetToken();
    say(unknown ? 'The bridge no longer knows this device.' : messageOf(error), { lasting: true });
    return undefined;
  }
}

/** Returns once somebody is signed in. From then on, the page starts afresh if the token changes in any tab. */
export async function signIn() {
  say(sessionStorage.getItem(FAREWELL) ?? '', { lasting: true });
  sessionStorage.removeItem(FAREWELL);
  const code = pairingCode();
  if (code) await pair(code);
  Object.assign(me, (await resume()) ?? (await askForToken()));

  const token = storedToken();
  const check = () => storedToken() === token || location.reload();
  addEventListener('storage', check);
  addEventListener('pageshow', check);
  document.addEventListener('visibilitychange', check);
}

export async function signOut() {
  let farewell = '';
  if (me.phone_id) {
    await remove(path`/phones/${me.phone_id}`).catch(error => {
      const why = error instanceof Silence ? 'The bridge did not answer' : 'The bridge could not unpair this phone';
      farewell = `Signed out here. ${why}, so it may still list ${me.name} as paired.`;
    });
  }
  forgetToken();
  if (farewell) sessionStorage.setItem(FAREWELL, farewell);
  location.reload();
}
