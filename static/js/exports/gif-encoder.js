/** Writes an animated GIF (GIF89a), which browsers cannot. Pixels are RGBA, read as 32-bit words. */

// The last entry of the colour table means "as in the frame before".
const UNCHANGED = 255;
const [CLEAR, END, FIRST_CODE, CODES] = [256, 257, 258, 4096];
const BLOCK_BYTES = 255;

/** @param {number} pixel */
const channels = (pixel) => [pixel & 255, (pixel >> 8) & 255, (pixel >> 16) & 255];
/** @param {number} value */
const twoBytes = (value) => [value & 255, value >> 8];
/** @param {string} text */
const ascii = (text) => new TextEncoder().encode(text);

/** @param {number} a @param {number} b */
function squaredDistance(a, b) {
  let sum = 0;
  for (let shift = 0; shift < 24; shift += 8) {
    sum += (((a >> shift) & 255) - ((b >> shift) & 255)) ** 2;
  }
  return sum;
}

/** Keeps adding the colour whose absence costs most, so that both wide grounds and small marks get theirs.
 * @param {Uint32Array[]} samples */
export function choosePalette(samples) {
  /** @type {Map<number, number>} */
  const counts = new Map();
  for (const pixels of samples) {
    for (let begin = 0, end = 1; begin < pixels.length; begin = end++) {
      while (pixels[end] === pixels[begin]) end++;
      counts.set(pixels[begin], (counts.get(pixels[begin]) ?? 0) + end - begin);
    }
  }
  const candidates = [...counts].map(([pixel, count]) => ({ pixel, count, miss: 2 ** 18 }));
  return Array.from({ length: UNCHANGED }, () => {
    const { pixel } = candidates.reduce((a, b) => (b.count * b.miss > a.count * a.miss ? b : a));
    for (const one of candidates) one.miss = Math.min(one.miss, squaredDistance(one.pixel, pixel));
    return pixel;
  });
}

/** LZW with codes of 9 to 12 bits, cut into the format's blocks. @param {Uint8Array} indices */
function compressed(indices) {
  /** @type {number[]} */
  const bytes = [];
  const table = new Uint16Array(CODES * 256);
  let [next, waiting, waitingBits] = [FIRST_CODE, 0, 0];
  /** @param {number} code */
  function write(code) {
    waiting |= code << waitingBits;
    for (waitingBits += 32 - Math.clz32(next - 1); waitingBits >= 8; waitingBits -= 8) {
      bytes.push(waiting & 255);
      waiting >>= 8;
    }
  }
  write(CLEAR);
  let prefix = indices[0];
  for (let at = 1; at < indices.length; at++) {
    const key = (prefix << 8) | indices[at];
    if (table[key]) {
      prefix = table[key];
      continue;
    }
    write(prefix);
    prefix = indices[at];
    if (next < CODES) table[key] = next++;
    else {
      write(CLEAR);
      table.fill(0);
      next = FIRST_CODE;
    }
  }
  write(prefix);
  // The reader makes one more entry, which may widen the last code.
  next = Math.min(next + 1, CODES);
  write(END);
  if (waitingBits) bytes.push(waiting);
  const blocks = [];
  for (let at = 0; at < bytes.length; at += BLOCK_BYTES) {
    const block = bytes.slice(at, at + BLOCK_BYTES);
    blocks.push(block.length, ...block);
  }
  return Uint8Array.from(blocks);
}

/** @param {number} width @param {number} height @param {number[]} palette */
export function gifEncoder(width, height, palette) {
  const size = [...twoBytes(width), ...twoBytes(height)];
  const parts = [
    ascii("GIF89a"),
    Uint8Array.of(...size, 0xf7, 0, 0, ...[...palette, 0].flatMap(channels)),
    Uint8Array.of(0x21, 0xff, 11, ...ascii("NETSCAPE2.0"), 3, 1, 0, 0, 0), // loop for ever
  ];
  /** @type {Map<number, number>} */
  const known = new Map();
  /** @param {number} pixel */
  function nearest(pixel) {
    if (!known.has(pixel)) {
      const distances = palette.map((entry) => squaredDistance(entry, pixel));
      known.set(pixel, distances.indexOf(Math.min(...distances)));
    }
    return /** @type {number} */ (known.get(pixel));
  }
  /** @type {Uint32Array} */
  let before = new Uint32Array(width * height);
  return {
    /** @param {Uint32Array} pixels Opaque. @param {number} milliseconds */
    add(pixels, milliseconds) {
      const indices = new Uint8Array(pixels.length).fill(UNCHANGED);
      for (let at = 0; at < pixels.length; at++) {
        if (pixels[at] !== before[at]) indices[at] = nearest(pixels[at]);
      }
      before = pixels;
      parts.push(
        Uint8Array.of(0x21, 0xf9, 4, 0b101, ...twoBytes(milliseconds / 10), UNCHANGED, 0),
        Uint8Array.of(0x2c, 0, 0, 0, 0, ...size, 0, 8),
        compressed(indices),
        Uint8Array.of(0),
      );
    },
    finish: () => new Blob([...parts, Uint8Array.of(0x3b)], { type: "image/gif" }),
  };
}
