// A camera that orbits a point, and the gestures that move it.

/** @import {Vector} from './points.js' */

/** The distance to the picture's plane, in shorter sides of the picture. */
const FOCAL = 1.3;
const TAP_PX = 8;

export class Camera {
  /** @type {Vector} */
  pivot = [0, 0, 0];
  distance = 10;
  turn = 0;
  tilt = 0;

  /**
   * Looks at a box from above its south-west.
   * @param {Vector} low
   * @param {Vector} high
   */
  frame(low, high) {
    this.pivot = [(low[0] + high[0]) / 2, (low[1] + high[1]) / 2, (low[2] + high[2]) / 2];
    this.distance = 1.15 * FOCAL * Math.max(1, Math.hypot(high[0] - low[0], high[1] - low[1], high[2] - low[2]));
    this.turn = -0.5;
    this.tilt = 0.9;
  }

  /** @returns {{right: Vector, up: Vector, ahead: Vector}} */
  axes() {
    const [sinTurn, cosTurn] = [Math.sin(this.turn), Math.cos(this.turn)];
    const [sinTilt, cosTilt] = [Math.sin(this.tilt), Math.cos(this.tilt)];
    return {
      right: [cosTurn, sinTurn, 0],
      up: [-sinTurn * sinTilt, cosTurn * sinTilt, cosTilt],
      ahead: [-sinTurn * cosTilt, cosTurn * cosTilt, -sinTilt],
    };
  }

  /**
   * Returns all that is needed to project points into a picture.
   * @param {number} width
   * @param {number} height
   */
  lens(width, height) {
    const axes = this.axes();
    const eye = this.pivot.map((value, i) => value - this.distance * axes.ahead[i]);
    return { ...axes, eye, width, height, focal: FOCAL * Math.min(width, height) };
  }

  /**
   * @param {number} right in shorter sides of the picture
   * @param {number} down
   */
  orbit(right, down) {
    this.turn -= 3 * right;
    this.tilt = Math.min(Math.max(this.tilt + 3 * down, -Math.PI / 2), Math.PI / 2);
  }

  /**
   * @param {number} right in shorter sides of the picture
   * @param {number} down
   */
  pan(right, down) {
    const axes = this.axes();
    const metres = this.distance / FOCAL;
    this.pivot.forEach((_, i) => (this.pivot[i] += metres * (down * axes.up[i] - right * axes.right[i])));
  }

  /** @param {number} factor above 1 to go nearer */
  zoom(factor) {
    this.distance = Math.min(Math.max(this.distance / factor, 0.2), 5000);
  }
}

/** @typedef {ReturnType<Camera['lens']>} Lens */

/**
 * Returns a point's place in the picture, or nothing if it is behind the camera.
 * @param {Lens} lens
 * @param {Vector} point
 */
export function project({ right, up, ahead, eye, width, height, focal }, point) {
  /** @param {Vector} axis */
  const along = axis => axis.reduce((sum, value, i) => sum + value * (point[i] - eye[i]), 0);
  const scale = focal / along(ahead);
  return scale > 0 ? { x: width / 2 + along(right) * scale, y: height / 2 - along(up) * scale } : undefined;
}

/**
 * One finger or the left button orbits. Two fingers, the right button or Shift pan. A pinch or the wheel zooms.
 * The arrow keys, + and - do the same, and Enter taps the middle.
 * @param {HTMLElement} surface
 * @param {Camera} camera
 * @param {() => void} moved
 * @param {(x: number, y: number) => void} tapped in CSS pixels of the surface
 */
export function followGestures(surface, camera, moved, tapped) {
  /** @type {Map<number, PointerEvent>} */
  const down = new Map();
  let travelled = 0;
  const side = () => Math.min(surface.clientWidth, surface.clientHeight);

  /** The middle of the fingers, and their distance. */
  function grip() {
    const [a, b = a] = down.values();
    const spread = Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
    return { x: (a.clientX + b.clientX) / 2, y: (a.clientY + b.clientY) / 2, spread };
  }

  surface.onpointerdown = event => {
    surface.setPointerCapture(event.pointerId);
    down.set(event.pointerId, event);
    travelled = down.size === 1 && event.button === 0 ? 0 : Infinity;
  };
  surface.onpointermove = event => {
    if (!down.has(event.pointerId)) return;
    const before = grip();
    down.set(event.pointerId, event);
    const now = grip();
    travelled += Math.hypot(now.x - before.x, now.y - before.y);
    if (travelled < TAP_PX) return;
    const pans = down.size > 1 || event.shiftKey || event.buttons > 1;
    camera[pans ? 'pan' : 'orbit']((now.x - before.x) / side(), (now.y - before.y) / side());
    if (before.spread > 0 && now.spread > 0) camera.zoom(now.spread / before.spread);
    moved();
  };
  surface.onpointerup = event => {
    if (down.delete(event.pointerId) && travelled < TAP_PX) tapped(event.offsetX, event.offsetY);
  };
  surface.onpointercancel = event => down.delete(event.pointerId);
  surface.oncontextmenu = event => event.preventDefault();
  surface.onwheel = event => {
    event.preventDefault();
    camera.zoom(Math.exp(-Math.sign(event.deltaY) * Math.min(Math.abs(event.deltaY) / 100, 0.2)));
    moved();
  };
  surface.onkeydown = event => {
    const step = 0.05;
    const move = event.shiftKey ? camera.pan.bind(camera) : camera.orbit.bind(camera);
    /** @type {Record<string, () => void>} */
    const keys = {
      ArrowLeft: () => move(-step, 0),
      ArrowRight: () => move(step, 0),
      ArrowUp: () => move(0, -step),
      ArrowDown: () => move(0, step),
      '+': () => camera.zoom(1.25),
      '-': () => camera.zoom(0.8),
      Enter: () => tapped(surface.clientWidth / 2, surface.clientHeight / 2),
    };
    if (!(event.key in keys) || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    keys[event.key]();
    moved();
  };
}
