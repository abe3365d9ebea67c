// Points are drawn by the processor into a buffer that keeps, for each pixel, the nearest point and its depth.
// That needs no graphics card, prints like any picture, and says at once which point was tapped.

/** @import {Lens} from './camera.js' */
/** @import {Points} from './points.js' */

/** @typedef {'height' | 'intensity' | 'station'} Colouring */

const NEAREST_M = 0.05;
const LARGEST_PX = 9;
const PAPER = [244, 246, 248];
const RAMP = [[48, 70, 160], [40, 150, 200], [90, 190, 120], [240, 210, 80], [235, 110, 60]];
const HUES = [
  [0, 114, 178], [230, 159, 0], [0, 158, 115], [213, 94, 0], [204, 121, 167], [86, 180, 233], [200, 190, 40],
  [120, 90, 200], [140, 100, 60], [120, 130, 140],
];

/** @param {number} index in the header's stations */
export const stationColour = index => HUES[index % HUES.length];

/** @param {number} share from 0 to 1 */
function rampColour(share) {
  const place = share * (RAMP.length - 1);
  const below = Math.min(Math.floor(place), RAMP.length - 2);
  return RAMP[below].map((value, i) => value + (place - below) * (RAMP[below + 1][i] - value));
}

/** @param {(value: number) => number[]} colourOf a byte */
const palette = colourOf => Uint8Array.from(Array.from({ length: 256 }, (_, value) => colourOf(value)).flat());

const PALETTES = {
  height: palette(value => rampColour(value / 255)),
  intensity: palette(value => Array(3).fill(25 + 0.8 * value)),
  station: palette(stationColour),
};

export class Raster {
  /**
   * @param {Points} points
   * @param {Lens} lens
   * @param {{low: number, high: number}} slice the heights that are shown
   * @param {number} total how many points it will be given, which decides their size
   */
  constructor(points, lens, slice, total) {
    this.points = points;
    this.lens = lens;
    this.slice = slice;
    this.spacing = 1.6 * Math.sqrt(points.header.area_m2 / total); // enough for random points to close most gaps
    this.nearness = new Float32Array(lens.width * lens.height); // 1 / depth, and 0 where there is no point
    this.index = new Int32Array(lens.width * lens.height);
  }

  /**
   * Draws the points from one index up to another.
   * @param {number} from
   * @param {number} to
   */
  draw(from, to) {
    const { nearness, index } = this;
    const { xyz } = this.points;
    const { low, high } = this.slice;
    const { right, up, ahead, eye, width, height, focal } = this.lens;
    const [rightX, rightY] = right;
    const [upX, upY, upZ] = up;
    const [aheadX, aheadY, aheadZ] = ahead;
    const [eyeX, eyeY, eyeZ] = eye;
    const spacing = this.spacing;
    for (let i = from; i < to; i++) {
      if (xyz[3 * i + 2] < low || xyz[3 * i + 2] > high) continue;
      const x = xyz[3 * i] - eyeX;
      const y = xyz[3 * i + 1] - eyeY;
      const z = xyz[3 * i + 2] - eyeZ;
      const depth = x * aheadX + y * aheadY + z * aheadZ;
      if (depth < NEAREST_M) continue;
      const near = 1 / depth;
      const scale = focal * near;
      const size = Math.min(LARGEST_PX, Math.ceil(spacing * scale));
      const left = (width - size + 1) / 2 + (x * rightX + y * rightY) * scale;
      const top = (height - size + 1) / 2 - (x * upX + y * upY + z * upZ) * scale;
      if (left < 0 || top < 0 || left + size > width || top + size > height) continue;
      for (let row = 0, start = (top | 0) * width + (left | 0); row < size; row++, start += width) {
        for (let pixel = start; pixel < start + size; pixel++) {
          if (near <= nearness[pixel]) continue;
          nearness[pixel] = near;
          index[pixel] = i;
        }
      }
    }
  }

  /**
   * Colours the pixels. Each is darkened by how far it lies behind its neighbours, which shows edges and slopes.
   * @param {Colouring} colouring
   */
  picture(colouring) {
    const { nearness, index } = this;
    const { width, height, focal } = this.lens;
    const { xyz, header } = this.points;
    const low = Math.max(this.slice.low, header.low[2]);
    const perMetre = 255 / Math.max(0.01, Math.min(this.slice.high, header.high[2]) - low);
    const bytes = colouring === 'station' ? this.points.station : this.points.intensity;
    const colours = PALETTES[colouring];
    const byHeight = colouring === 'height';
    const image = new ImageData(width, height);
    const { data } = image;
    new Uint32Array(data.buffer).fill(new Uint32Array(Uint8Array.of(...PAPER, 255).buffer)[0]);
    const reach = 2; // pixels to a neighbour
    const down = reach * width;
    const strength = focal / 60;
    for (let pixel = down; pixel < nearness.length - down; pixel++) {
      const near = nearness[pixel];
      if (near === 0) continue;
      const behind = Math.max(near, nearness[pixel - reach]) + Math.max(near, nearness[pixel + reach]) +
        Math.max(near, nearness[pixel - down]) + Math.max(near, nearness[pixel + down]) - 4 * near;
      const light = 0.4 + 0.6 / (1 + (strength * behind) / near);
      const i = index[pixel];
      const value = byHeight ? Math.min(255, Math.max(0, (xyz[3 * i + 2] - low) * perMetre)) | 0 : bytes[i];
      data[4 * pixel] = colours[3 * value] * light;
      data[4 * pixel + 1] = colours[3 * value + 1] * light;
      data[4 * pixel + 2] = colours[3 * value + 2] * light;
    }
    return image;
  }

  /**
   * Returns the index of the point that is drawn nearest to a pixel, if there is one within a radius.
   * @param {number} x
   * @param {number} y
   * @param {number} radius
   */
  pick(x, y, radius) {
    const { width, height } = this.lens;
    let best;
    let nearest = radius;
    for (let row = Math.max(0, Math.floor(y - radius)); row < Math.min(height, y + radius); row++) {
      for (let column = Math.max(0, Math.floor(x - radius)); column < Math.min(width, x + radius); column++) {
        const distance = Math.hypot(column + 0.5 - x, row + 0.5 - y);
        if (distance >= nearest || this.nearness[row * width + column] === 0) continue;
        nearest = distance;
        best = this.index[row * width + column];
      }
    }
    return best;
  }
}
