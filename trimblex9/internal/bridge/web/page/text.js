// How the page words numbers, times and scans.

import { aheadMS } from './api.js';

/** @import {Correction, ScanRequest} from './types.js' */

/** How an answer given here is recorded. */
export const VIA = 'on the web page';

/** @param {string} name */
export const spaced = name => name.replaceAll('_', ' ');

/** @param {string} text */
export const capital = text => text.charAt(0).toUpperCase() + text.slice(1);

/**
 * @param {number} n
 * @param {string} thing
 */
export const count = (n, thing) => `${n.toLocaleString()} ${thing}${n === 1 ? '' : 's'}`;

/** @param {number} n */
export const points = n => (n < 1e6 ? count(n, 'point') : `${(n / 1e6).toFixed(1)} million points`);

/**
 * Gives one of the bridge's times by this device's clock and zone.
 * @param {string} time
 */
export function clock(time) {
  const date = new Date(Date.parse(time) - aheadMS);
  /** @type {Intl.DateTimeFormatOptions} */
  const day = date.toDateString() === new Date().toDateString() ? {} : { day: 'numeric', month: 'short' };
  return date.toLocaleString([], { ...day, hour: '2-digit', minute: '2-digit' });
}

/** @param {string} text that may hold times in RFC 3339 */
export const withLocalTimes = text => text.replace(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, clock);

/**
 * @param {ScanRequest} scan
 * @param {boolean} partial
 */
export function describeScan({ kind, mode, color }, partial = false) {
  const whole = kind === 'area' ? 'Close-up' : 'Full dome';
  const part = kind === 'area' ? 'Part of a close-up' : 'Part of a dome';
  return `${partial ? part : whole}, ${mode}${color ? ', with colour photos' : ''}`;
}

/** @param {string} field such as opening_width_mm */
export const unitOf = field => /_(mm|cm|m|deg|pct)$/.exec(field)?.[1];

/** @param {string} field */
export function fieldName(field) {
  const unit = unitOf(field);
  return capital(spaced(unit ? `${field.slice(0, -unit.length - 1)} (${unit})` : field));
}

/** @param {unknown} value */
export function valueText(value) {
  if (typeof value === 'boolean') return value ? 'yes' : 'no';
  return typeof value === 'string' ? value : (JSON.stringify(value) ?? '');
}

/** @param {Correction} correction */
export function describeCorrection({ by, field, proposed, given }) {
  if (field === 'box') return `${by ?? 'A person'} marked another box.`;
  const name = fieldName(field).toLowerCase();
  return `${by ?? 'A person'} corrected ${name} from ${valueText(proposed)} to ${valueText(given)}.`;
}
