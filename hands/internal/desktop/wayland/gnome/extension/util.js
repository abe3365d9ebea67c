/// <reference path="modules.d.ts" />
import GLib from "gi://GLib";

/** A failure whose kind the server tells apart. */
export class Refusal extends Error {
  /**
   * @param {"astray" | "gone" | "unsafe"} kind
   * @param {string} message
   */
  constructor(kind, message) {
    super(message);
    this.kind = kind;
  }
}

/** Resolves once the shell has dealt with the events that are waiting. */
export function drained() {
  return new Promise((resolve) => {
    // Below events, which have the default priority, and above painting.
    GLib.idle_add(GLib.PRIORITY_HIGH_IDLE, () => {
      resolve(undefined);
      return GLib.SOURCE_REMOVE;
    });
  });
}

/**
 * @param {number} ms
 * @param {() => void} action
 * @returns {() => void} cancels it
 */
export function after(ms, action) {
  let source = GLib.timeout_add(GLib.PRIORITY_DEFAULT, ms, () => {
    source = 0;
    action();
    return GLib.SOURCE_REMOVE;
  });
  return () => {
    if (source) GLib.source_remove(source);
    source = 0;
  };
}

/**
 * Calls an asynchronous method of GLib's kind.
 * @param {any} object
 * @param {string} start
 * @param {string} finish
 * @param {...any} args
 * @returns {Promise<any>}
 */
export function finished(object, start, finish, ...args) {
  return new Promise((resolve, reject) => {
    object[start](...args, (/** @type {any} */ _, /** @type {any} */ result) => {
      try {
        resolve(object[finish](result));
      } catch (error) {
        reject(error);
      }
    });
  });
}
