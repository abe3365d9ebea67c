// The bridge's API. The token travels in a header, and nowhere else.

import { randomText, storedToken } from './session.js';

/** @import {Problem} from './types.js' */

const PATIENCE_MS = 20_000;
const PICTURE_PATIENCE_MS = 120_000;
// The bridge writes to an idle event stream every 15 s.
const STREAM_PATIENCE_MS = 40_000;
const MINUTE_MS = 60_000;

/** Silence means that no whole reply came. The request may still have arrived. */
export class Silence extends Error {
  constructor() {
    super('The bridge did not answer.');
  }
}

/** Refusal is a reply that says no. */
export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {Problem} problem
   */
  constructor(status, problem) {
    super([`${explain(problem)}.`, problem.hint].filter(Boolean).join(' '));
    this.status = status;
  }
}

/** @param {Problem} problem */
export function explain({ code, title, detail }) {
  if (detail && (code === 'invalid_request' || code === 'conflict')) {
    const plain = detail.replace(/^\w+/, field => field.replaceAll('_', ' '));
    return plain[0].toUpperCase() + plain.slice(1); // their titles say nothing to a person
  }
  return detail ? `${title}: ${detail}` : title;
}

/**
 * @param {unknown} error
 * @param {number} status
 */
export const isRefusal = (error, status) => error instanceof Refusal && error.status === status;

/** @param {unknown} error */
export const messageOf = error => (error instanceof Error ? error.message : String(error));

/**
 * A template tag that keeps each value inside its own segment.
 * @param {TemplateStringsArray} parts
 * @param {(string | number)[]} values
 */
export const path = (parts, ...values) => String.raw(parts, ...values.map(encodeURIComponent));

/** @param {number} ms */
export const sleep = ms => new Promise(resolve => setTimeout(resolve, ms));

/** How far the bridge's clock is ahead of this device's. A bridge with no battery clock can be days out. */
export let aheadMS = 0;

export const bridgeNow = () => Date.now() + aheadMS;

/** @param {Response} reply */
function readClock(reply) {
  const ahead = Date.parse(reply.headers.get('Date') ?? '') - Date.now();
  if (Math.abs(ahead - aheadMS) > MINUTE_MS) aheadMS = Math.round(ahead / MINUTE_MS) * MINUTE_MS;
}

/** @returns {never} */
function silence() {
  throw new Silence();
}

/**
 * @typedef {object} Options
 * @property {object} [body]
 * @property {AbortSignal} [signal]
 * @property {Record<string, string>} [headers]
 * @property {string} [token] in place of the stored one
 */

/**
 * @param {string} method
 * @param {string} route
 * @param {Options} options
 */
async function request(method, route, options = {}) {
  // A header holds bytes, so a token goes as UTF-8.
  const token = String.fromCharCode(...new TextEncoder().encode(options.token ?? storedToken() ?? ''));
  const reply = await fetch(`../v1${route}`, {
    method,
    signal: options.signal ?? AbortSignal.timeout(PATIENCE_MS),
    headers: { ...options.headers, Authorization: `Bearer ${token}` },
    body: JSON.stringify(options.body),
  }).catch(silence);
  readClock(reply);
  if (reply.ok) return reply;
  const problem = await reply.json().catch(() => ({ title: `The bridge answered ${reply.status}` }));
  throw new Refusal(reply.status, problem);
}

/**
 * @param {string} method
 * @param {string} route
 * @param {Options} [options]
 * @returns {Promise<any>} the reply's JSON, for the caller to give a type
 */
export async function call(method, route, options) {
  const reply = await request(method, route, options);
  return reply.status === 204 ? null : reply.json().catch(silence);
}

/** @param {string} route */
export const get = route => call('GET', route);

/** @param {string} route */
export const remove = route => call('DELETE', route);

/** @param {string} route */
export async function blob(route) {
  const reply = await request('GET', route, { signal: AbortSignal.timeout(PICTURE_PATIENCE_MS) });
  return reply.blob().catch(silence);
}

/**
 * Returns a reply whose body may take as long as it needs.
 * @param {string} route
 */
export const stream = route => request('GET', route, { signal: new AbortController().signal });

/**
 * Takes a refusal of something that does not exist as nothing.
 * @param {unknown} error
 */
export function orNone(error) {
  if (!isRefusal(error, 404)) throw error;
  return undefined;
}

/** @type {{meaning: string, key: string} | undefined} */
let unanswered;

/**
 * Posts under a key by which the bridge knows a repeat. Asking for the same again after a silence uses the same
 * key, so that it is done once.
 * @param {string} route
 * @param {object} [body]
 * @param {object} [gist] what tells one request from another, if not the whole body
 */
export async function post(route, body, gist = body) {
  const meaning = route + JSON.stringify(gist);
  const key = unanswered?.meaning === meaning ? unanswered.key : randomText();
  unanswered = undefined;
  try {
    return await call('POST', route, { body, headers: { 'Idempotency-Key': key } });
  } catch (error) {
    if (error instanceof Silence) unanswered = { meaning, key };
    throw error;
  }
}

/**
 * Repeats a request that is safe to repeat, until the bridge answers.
 * @template T
 * @param {() => Promise<T>} attempt
 * @param {() => void} [unheard] hears of each silence
 */
export async function insist(attempt, unheard) {
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof Silence)) throw error;
      unheard?.();
      await sleep(500);
    }
  }
}

/**
 * Calls changed whenever the bridge has news, for as long as the page lives. A hidden tab lets go of its
 * connection, since a browser allows all tabs only six.
 * @param {() => void} changed
 */
export async function watch(changed) {
  let stream = new AbortController();
  document.addEventListener('visibilitychange', () => stream.abort());
  for (;;) {
    stream = new AbortController();
    if (!document.hidden) await listen(stream, changed).catch(() => {}); // the status line says if the bridge is away
    await sleep(1000);
  }
}

/**
 * @param {AbortController} stream
 * @param {() => void} changed
 */
async function listen(stream, changed) {
  const impatience = () => setTimeout(() => stream.abort(), STREAM_PATIENCE_MS);
  let timer = impatience();
  const reply = await request('GET', '/events', { signal: stream.signal });
  const reader = reply.body?.getReader();
  while (reader && !(await reader.read()).done) {
    clearTimeout(timer);
    timer = impatience();
    changed();
  }
}
