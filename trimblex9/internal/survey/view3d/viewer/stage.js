// The canvas. While the view moves it shows as many points as this device draws in a frame, and once it rests, all.

import { Camera, project } from './camera.js';
import { Raster, stationColour } from './raster.js';

/** @import {Lens} from './camera.js' */
/** @import {Points, Vector} from './points.js' */
/** @import {Colouring} from './raster.js' */

const FRAME_MS = 20;
const REST_MS = 150;
const POINTS_AT_A_GO = 250_000;
const MOVING_PIXELS = 250_000;
const RESTING_PIXELS = 1_600_000;
const FINGER_PX = 14;
const INK = '#11181f';

/** @param {number} ms */
const wait = ms => new Promise(resolve => setTimeout(resolve, ms));

export class Stage {
  canvas = document.createElement('canvas');
  camera = new Camera();
  slice = { low: -Infinity, high: Infinity };
  /** @type {Colouring} */
  colouring = 'height';
  /** @type {Vector[]} */
  picks = [];
  /** @type {Raster | undefined} the one on show */
  shown;
  pointsPerMS = 10_000;
  changes = 0;
  asked = false;

  /** @param {Points} points */
  constructor(points) {
    this.points = points;
    new ResizeObserver(() => this.redraw()).observe(this.canvas);
  }

  /** Draws the view again, after the camera, the slice or the points have changed. */
  redraw() {
    this.changes++;
    this.canvas.ariaBusy = 'true';
    if (this.asked) return;
    this.asked = true;
    requestAnimationFrame(() => {
      this.asked = false;
      if (this.points.count === 0 || this.canvas.clientWidth === 0) return;
      this.sketch();
      this.refine();
    });
  }

  /**
   * @param {number} pixels at most
   * @param {number} total of points
   */
  raster(pixels, total) {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const scale = Math.min(devicePixelRatio, Math.sqrt(pixels / (width * height)));
    const lens = this.camera.lens(Math.ceil(width * scale), Math.ceil(height * scale));
    return new Raster(this.points, lens, { ...this.slice }, total);
  }

  sketch() {
    const { ends } = this.points;
    const total = ends.findLast(end => end <= FRAME_MS * this.pointsPerMS) ?? ends[0];
    const raster = this.raster(MOVING_PIXELS, total);
    const began = performance.now();
    raster.draw(0, total);
    this.pointsPerMS = (this.pointsPerMS + total / Math.max(1, performance.now() - began)) / 2;
    this.paint(raster);
  }

  /** Draws every point, a part at a time, unless the view changes meanwhile. */
  async refine() {
    const { changes } = this;
    await wait(REST_MS);
    if (changes !== this.changes) return;
    const total = this.points.count;
    const raster = this.raster(RESTING_PIXELS, total);
    for (let from = 0; from < total; from += POINTS_AT_A_GO) {
      raster.draw(from, Math.min(from + POINTS_AT_A_GO, total));
      await wait(0);
      if (changes !== this.changes) return;
    }
    this.paint(raster);
    this.canvas.ariaBusy = 'false';
  }

  /** Shows a raster, or the same one again after the colouring or the picks have changed. */
  paint(raster = this.shown) {
    const pen = this.canvas.getContext('2d');
    if (!raster || !pen) return;
    if (!this.shown) performance.mark('first-drawn');
    this.shown = raster;
    const { width, height } = raster.lens;
    Object.assign(this.canvas, { width, height });
    pen.putImageData(raster.picture(this.colouring), 0, 0);
    const pixel = width / this.canvas.clientWidth;
    this.points.header.stations.forEach(({ number, at }, i) => {
      const onStorey = this.slice.low <= at[2] && at[2] <= this.slice.high;
      if (onStorey) label(pen, project(raster.lens, at), String(number), `rgb(${stationColour(i)})`, pixel);
    });
    drawPicks(pen, raster.lens, this.picks, pixel);
  }

  /**
   * Returns the point that is shown at a place on the canvas, if any.
   * @param {number} x in CSS pixels
   * @param {number} y
   */
  pointAt(x, y) {
    if (!this.shown) return undefined;
    const pixel = this.shown.lens.width / this.canvas.clientWidth;
    const found = this.shown.pick(x * pixel, y * pixel, FINGER_PX * pixel);
    return found === undefined ? undefined : this.points.at(found);
  }
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {{x: number, y: number} | undefined} place
 * @param {string} text
 * @param {string} rim its colour
 * @param {number} pixel the size of a CSS pixel
 */
function label(pen, place, text, rim, pixel) {
  if (!place) return;
  pen.beginPath();
  pen.arc(place.x, place.y, 10 * pixel, 0, 2 * Math.PI);
  Object.assign(pen, { fillStyle: '#fff', strokeStyle: rim, lineWidth: 3 * pixel });
  pen.fill();
  pen.stroke();
  Object.assign(pen, { fillStyle: INK, font: `bold ${11 * pixel}px sans-serif`, textAlign: 'center' });
  pen.fillText(text, place.x, place.y + 4 * pixel);
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Lens} lens
 * @param {Vector[]} picks
 * @param {number} pixel the size of a CSS pixel
 */
function drawPicks(pen, lens, picks, pixel) {
  const places = picks.flatMap(pick => project(lens, pick) ?? []);
  pen.beginPath();
  places.forEach(({ x, y }) => pen.lineTo(x, y));
  for (const { x, y } of places) {
    pen.moveTo(x + 5 * pixel, y);
    pen.arc(x, y, 5 * pixel, 0, 2 * Math.PI);
  }
  Object.assign(pen, { strokeStyle: '#fff', lineWidth: 5 * pixel });
  pen.stroke();
  Object.assign(pen, { strokeStyle: INK, lineWidth: 2 * pixel });
  pen.stroke();
}
