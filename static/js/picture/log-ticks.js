/** Ticks for a logarithmic axis. Each is written out whole, so that none reads as another number. */

import { formatNumber } from "../format.js";

const MANTISSAS = [
  [1, 2, 5],
  [1, 3],
];
const STRIDES = [1, 2, 3, 4, 5, 10, 20, 25, 50, 100, 200];
// While every tick lies within these, none needs a power of ten.
const PLAIN = [1e-3, 1e4];

/** @param {number} low @param {number} high @param {number} step The multiples of it between them. */
function multiples(low, high, step) {
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, k) => (first + k) * step);
}

/** @param {number[]} range In powers of ten. @param {number} most @returns {number[]} */
function valuesIn([low, high], most) {
  const powers = multiples(Math.floor(low), high, 1);
  const fine = MANTISSAS.map((mantissas) =>
    powers
      .flatMap((power) => mantissas.map((mantissa) => Number(`${mantissa}e${power}`)))
      .filter((value) => low <= Math.log10(value) && Math.log10(value) <= high),
  );
  if (fine[0].length < 3) {
    // Within a decade the axis is nearly linear.
    const least = (10 ** high - 10 ** low) / most;
    const unit = 10 ** Math.floor(Math.log10(least));
    const factor = [1, 2, 5].find((one) => one * unit >= least) ?? 10;
    return multiples(10 ** low, 10 ** high, factor * unit);
  }
  const coarse = STRIDES.map((stride) =>
    multiples(low, high, stride).map((power) => Number(`1e${power}`)),
  );
  const choices = coarse[0].length >= 3 ? coarse : [...fine, ...coarse];
  return choices.find((values) => values.length <= most) ?? [];
}

/** @param {number} value */
function withPower(value) {
  const [mantissa, exponent] = Number(value.toPrecision(12)).toExponential().split("e");
  const power = `10<sup>${formatNumber(Number(exponent))}</sup>`;
  return mantissa === "1" ? power : `${mantissa}×${power}`;
}

/** Plotly's settings for at most about `most` ticks. @param {number[]} range In powers of ten. @param {number} most */
export function logTicks(range, most) {
  const tickvals = valuesIn(range, most);
  const plain = tickvals.every((value) => PLAIN[0] <= value && value <= PLAIN[1]);
  const text = (/** @type {number} */ value) =>
    plain || value === 1 ? formatNumber(value, 12) : withPower(value);
  return { tickvals, ticktext: tickvals.map(text) };
}
