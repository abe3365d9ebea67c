// The status line, and the Stop button beside it. Both stay at the top of the screen.

import { call, isRefusal, sleep } from './api.js';
import { aside, byId, drawn, el, kept, show } from './dom.js';
import { stop } from './scan.js';
import { isPerson } from './session.js';
import { button } from './taps.js';

/** @import {Job, Readings, Rules, Status} from './types.js' */
/** @import {Tone, View} from './dom.js' */

const POLL_MS = 1500;
const PATIENCE_MS = 8000;
// A reading is shown for this long: a poll, the bridge's own wait for a scanner that hangs, and a slow link.
const FRESH_MS = 5000;

/** @type {{tone: Tone, text: string, facts: string}} */
let last = { tone: '', text: 'Asking the bridge…', facts: '' };
let heardAt = Date.now();

// Stop learns of scans from the list of jobs and from the status, so that either is enough.
/** @type {string[]} */
let listedIDs = [];
/** @type {?string} */
let runningID = null;

const isFresh = () => Date.now() - heardAt < FRESH_MS;

export const scannerIsReady = () => isFresh() && last.tone === 'good';

/**
 * Returns why the bridge would refuse a scan now.
 * @param {Readings} scanner
 * @param {Rules} rules
 */
function obstacles(scanner, rules) {
  const flat = (scanner.battery_pct ?? Infinity) < rules.min_battery_pct_to_scan && !scanner.on_ac_power;
  const full = (scanner.storage_free_bytes ?? Infinity) < rules.min_storage_free_bytes;
  return [
    flat && 'battery low',
    scanner.no_card ? 'no card' : full && 'card full or locked',
  ].filter(Boolean);
}

/**
 * @param {Status} status
 * @param {Rules} rules
 * @returns {typeof last}
 */
function judge({ bridge, scanner }, rules) {
  const simulated = bridge.simulated && 'Simulated';
  /** @param {(string | false | undefined)[]} facts */
  const list = (...facts) => [simulated, ...facts].filter(Boolean).join(' · ');
  if (!scanner.connected) {
    return { tone: 'bad', text: scanner.detail ? 'Scanner not answering' : 'Scanner not connected', facts: list() };
  }
  const { battery_pct: battery, storage_free_bytes: free } = scanner;
  const facts = list(
    battery !== null && `Battery ${Math.floor(battery)}%${scanner.on_ac_power ? ', on mains' : ''}`,
    free !== null && !scanner.no_card && `${(free / 1e9).toFixed(1)} GB free`,
  );
  const against = obstacles(scanner, rules);
  if (scanner.busy) return { tone: 'warn', text: 'Scanning: keep clear', facts };
  if (against.length > 0) return { tone: 'bad', text: `Cannot scan: ${against.join(', ')}`, facts };
  if (scanner.leveling.state === 'error') return { tone: 'warn', text: 'Not level: check the tripod', facts };
  return { tone: 'good', text: 'Scanner ready', facts };
}

/**
 * @param {Tone} tone
 * @param {string} text
 */
const headline = (tone, text) => el('p', { className: `headline ${tone}`, role: 'status' }, text);

function draw() {
  const away = [drawn(headline, 'bad', 'No answer from the bridge'), drawn(aside, 'This page is out of date')];
  show(byId('status'), isFresh() ? [drawn(headline, last.tone, last.text), drawn(aside, last.facts)] : away);
}

/**
 * Keeps the line true for as long as the page lives, whatever else is slow.
 * @param {Rules} rules
 * @param {() => void} unknown hears that the bridge no longer knows the token
 */
export async function followStatus(rules, unknown) {
  draw();
  setInterval(draw, 250);
  for (;;) {
    try {
      if (!document.hidden) {
        /** @type {Status} */
        const status = await call('GET', '/status', { signal: AbortSignal.timeout(PATIENCE_MS) });
        last = judge(status, rules);
        heardAt = Date.now();
        runningID = status.scanner.connected ? status.scanner.current_job_id : null;
        drawStop();
      }
    } catch (error) {
      if (isRefusal(error, 401)) unknown(); // after any other, the reading grows old
    }
    await sleep(POLL_MS);
  }
}

/** @returns {View<string[]>} */
function stopButton() {
  /** @type {string[]} */
  let ids = [];
  const node = button('stop', 'Stop', () => stop(ids));
  return {
    node,
    update(now) {
      ids = now;
      node.textContent = now.length > 1 ? `Stop all ${now.length}` : 'Stop';
    },
  };
}

function drawStop() {
  const ids = [...new Set(runningID ? [runningID, ...listedIDs] : listedIDs)];
  show(byId('stop'), [isPerson() && ids.length > 0 && kept('stop', ids, stopButton)]);
}

/** @param {Job[]} scans those that are queued or running, oldest first */
export function showStop(scans) {
  listedIDs = scans.map(job => job.job_id);
  drawStop();
}
