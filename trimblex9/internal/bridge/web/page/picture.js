// Pictures of the API. They are fetched when nearly in view, two at a time so that a slow link keeps room for
// Stop, and again by themselves after a silence.

import { blob, insist, messageOf } from './api.js';
import { aside, el, fill } from './dom.js';
import { untouched } from './taps.js';
import { Zoom } from './zoom.js';

/** @type {Promise<unknown>[]} */
const lanes = [Promise.resolve(), Promise.resolve()];

/** @param {string} route */
function fetchInTurn(route) {
  const fetched = Promise.resolve(lanes.shift()).then(() => blob(route));
  lanes.push(fetched.catch(() => {})); // its caller hears of a failure
  return fetched;
}

/** @param {Element} node */
function nearlyInView(node) {
  return new Promise(resolve => {
    const observer = new IntersectionObserver(
      entries => {
        if (!entries.some(entry => entry.isIntersecting)) return;
        observer.disconnect();
        resolve(undefined);
      },
      { rootMargin: '800px' },
    );
    observer.observe(node);
  });
}

export class Picture {
  node = el('div', 'picture', aside('Loading the picture…'));
  loads = 0;

  /**
   * @param {string} name what it shows
   * @param {(zoom: Zoom) => void} [shown] hears when the image is there
   */
  constructor(name, shown) {
    this.name = name;
    this.shown = shown;
    this.zoom = new Zoom(el('img', { alt: name }), name);
  }

  /**
   * Fetches the image. An earlier one stays until then.
   * @param {string} route
   */
  async load(route) {
    const turn = ++this.loads;
    const { image, node } = this.zoom;
    await nearlyInView(this.node);
    try {
      const data = await insist(async () => (turn === this.loads ? fetchInTurn(route) : undefined));
      await untouched();
      if (!data || turn !== this.loads) return;
      URL.revokeObjectURL(image.src);
      image.src = URL.createObjectURL(data);
      await image.decode();
      URL.revokeObjectURL(image.src);
      await nearlyInView(this.node); // a hidden image has no size to zoom by
      if (!node.isConnected) fill(this.node, node);
      this.shown?.(this.zoom);
    } catch (error) {
      if (turn === this.loads) this.fail(route, error);
    }
  }

  /**
   * @param {string} route
   * @param {unknown} error
   */
  fail(route, error) {
    fill(this.node, aside(`No picture. ${messageOf(error)}`));
    setTimeout(() => this.node.isConnected && this.load(route), 10_000);
  }
}

/**
 * @param {string} route
 * @param {string} name
 * @param {(zoom: Zoom) => void} [shown]
 */
export function picture(route, name, shown) {
  const made = new Picture(name, shown);
  made.load(route);
  return made.node;
}
