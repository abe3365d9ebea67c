// The points of a view, as package view3d writes them. A report joins these modules into one, so each import is a
// single line and no two modules share a name.

/**
 * @typedef {[number, number, number]} Vector
 *
 * @typedef {object} Header lengths are metres from its origin
 * @property {number} points
 * @property {number} scanned
 * @property {Vector} origin
 * @property {Vector} low
 * @property {Vector} high
 * @property {number} area_m2
 * @property {boolean} has_intensity
 * @property {{number: number, at: Vector}[]} stations
 * @property {{floor: number, ceiling: number}[]} storeys
 */

/** @param {string} line */
async function inflate(line) {
  const text = atob(line);
  const packed = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream('gzip'));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

export class Points {
  count = 0;
  /** @type {number[]} where each chunk ends. The points up to any of these are an even sample. */
  ends = [];

  /**
   * @param {Header} header
   * @param {number} most that this device should hold
   */
  constructor(header, most) {
    this.header = header;
    this.room = Math.min(header.points, most);
    this.xyz = new Float32Array(3 * this.room);
    this.intensity = new Uint8Array(this.room);
    this.station = new Uint8Array(this.room);
  }

  /**
   * Adds a chunk, and reports whether there was room for it.
   * @param {string} line
   */
  async add(line) {
    const data = await inflate(line);
    let at = 0;
    const unsigned = () => {
      let value = 0;
      for (let shift = 0; ; shift += 7) {
        const byte = data[at++];
        value |= (byte & 0x7f) << shift;
        if (!(byte & 0x80)) return value;
      }
    };
    const added = unsigned();
    if (this.count + added > this.room) return false;
    const mm = new Int32Array(3);
    for (let i = 3 * this.count; i < 3 * (this.count + added); i += 3) {
      for (let axis = 0; axis < 3; axis++) {
        const zigzag = unsigned();
        mm[axis] += (zigzag >>> 1) ^ -(zigzag & 1);
        this.xyz[i + axis] = mm[axis] / 1000;
      }
    }
    this.intensity.set(data.subarray(at, at + added), this.count);
    this.station.set(data.subarray(at + added), this.count);
    this.count += added;
    this.ends.push(this.count);
    return true;
  }

  /**
   * @param {number} i
   * @returns {Vector}
   */
  at(i) {
    return [this.xyz[3 * i], this.xyz[3 * i + 1], this.xyz[3 * i + 2]];
  }
}
