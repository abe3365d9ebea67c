// Zooming and panning an image: by pinch and drag, or by buttons. The browser's own scrolling does the panning.

import { el } from './dom.js';

/** @import {Box} from './types.js' */

const MAX_ZOOM = 24;
const STEP = 2;

export class Zoom {
  zoom = 1;

  /**
   * @param {HTMLImageElement} image
   * @param {string} name
   */
  constructor(image, name) {
    this.image = image;
    this.sheet = el('div', 'sheet', image);
    this.pane = el('div', { className: 'pane', tabIndex: 0, role: 'group', ariaLabel: name }, this.sheet);
    this.out = el('button', { type: 'button', ariaLabel: 'Zoom out', disabled: true }, '−');
    this.in = el('button', { type: 'button', ariaLabel: 'Zoom in' }, '+');
    this.out.onclick = () => this.zoomTo(this.zoom / STEP);
    this.in.onclick = () => this.zoomTo(this.zoom * STEP);
    this.node = el('div', '', el('div', 'zooms', el('span', 'aside', name), this.out, this.in), this.pane);
    this.followPinches();
  }

  /** The middle of the pane, on the screen. */
  middle() {
    const { x, y, width, height } = this.pane.getBoundingClientRect();
    return { clientX: x + width / 2, clientY: y + height / 2 };
  }

  /**
   * Returns the image's pixel at a point of the screen.
   * @param {{clientX: number, clientY: number}} point
   */
  pixelAt({ clientX, clientY }) {
    const { x, y, width } = this.image.getBoundingClientRect();
    const scale = this.image.naturalWidth / width;
    return { x: (clientX - x) * scale, y: (clientY - y) * scale };
  }

  /**
   * @param {number} zoom
   * @param {{x: number, y: number}} pixel of the image
   * @param {{clientX: number, clientY: number}} [point] of the screen to put it at, if not the middle
   */
  zoomTo(zoom, pixel = this.pixelAt(this.middle()), point) {
    this.zoom = Math.min(Math.max(zoom, 1), MAX_ZOOM);
    this.sheet.style.width = `${100 * this.zoom}%`;
    this.out.disabled = this.zoom === 1;
    this.in.disabled = this.zoom === MAX_ZOOM;
    const there = this.pixelAt(point ?? this.middle());
    const scale = this.image.clientWidth / this.image.naturalWidth;
    this.pane.scrollBy((pixel.x - there.x) * scale, (pixel.y - there.y) * scale);
  }

  followPinches() {
    /** @param {TouchList} touches */
    const measure = ([a, b]) => ({
      spread: Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY),
      clientX: (a.clientX + b.clientX) / 2,
      clientY: (a.clientY + b.clientY) / 2,
    });
    let zoomPerSpread = 0;
    let held = { x: 0, y: 0 };
    /** @param {TouchEvent} event */
    const follow = event => {
      if (event.touches.length !== 2) return;
      if (event.cancelable) event.preventDefault();
      const pinch = measure(event.touches);
      if (event.type === 'touchstart') {
        zoomPerSpread = this.zoom / pinch.spread;
        held = this.pixelAt(pinch);
      }
      this.zoomTo(zoomPerSpread * pinch.spread, held, pinch);
    };
    this.pane.addEventListener('touchstart', follow, { passive: false });
    this.pane.addEventListener('touchmove', follow, { passive: false });
  }

  /**
   * Outlines a box, in place of any earlier one.
   * @param {Box} box
   */
  mark({ x0, y0, x1, y1 }) {
    const { naturalWidth: width, naturalHeight: height } = this.image;
    const spans = x0 <= x1 ? [[x0, x1]] : [[x0, width], [0, x1]];
    this.sheet.querySelectorAll('.marked').forEach(outline => outline.remove());
    for (const [left, right] of spans) {
      const outline = el('div', 'marked');
      outline.style.left = `${(100 * left) / width}%`;
      outline.style.width = `${(100 * (right - left)) / width}%`;
      outline.style.top = `${(100 * y0) / height}%`;
      outline.style.height = `${(100 * (y1 - y0)) / height}%`;
      this.sheet.append(outline);
    }
  }

  /**
   * Brings a box to the middle, with enough around it to tell where it is.
   * @param {Box} box
   */
  focus({ x0, y0, x1, y1 }) {
    const surroundings = 5;
    const right = x0 <= x1 ? x1 : this.image.naturalWidth;
    const side = Math.max(right - x0, y1 - y0, 1);
    this.zoomTo(this.image.naturalWidth / (surroundings * side), { x: (x0 + right) / 2, y: (y0 + y1) / 2 });
  }
}
