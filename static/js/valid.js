/** Validators for scene fields, whose values may come from a damaged link. */

/** @typedef {(value: any) => boolean} Check */

/** @type {Check} */
export const boolean = (value) => typeof value === "boolean";

/** @type {Check} */
export const text = (value) => typeof value === "string";

/** @type {Check} */
export const object = (value) =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** @type {(low?: number, high?: number) => Check} */
export const number =
  (low = -Infinity, high = Infinity) =>
  (value) =>
    Number.isFinite(value) && low <= value && value <= high;

/** @type {(low?: number, high?: number) => Check} */
export const integer = (low, high) => (value) =>
  Number.isInteger(value) && number(low, high)(value);

/** @type {(...choices: unknown[]) => Check} */
export const oneOf =
  (...choices) =>
  (value) =>
    choices.includes(value);

/** @type {(check: Check) => Check} */
export const nullable = (check) => (value) => value === null || check(value);

/** @type {(check: Check) => Check} */
export const optional = (check) => (value) => value === undefined || check(value);

/** @type {(check: Check, most?: number) => Check} */
export const list =
  (check, most = Infinity) =>
  (value) =>
    Array.isArray(value) && value.length <= most && value.every((item) => check(item));

/** @type {(check: Check) => Check} */
export const pair = (check) => (value) => list(check)(value) && value.length === 2;

/** An object with any keys. @type {(check: Check) => Check} */
export const record = (check) => (value) => object(value) && list(check)(Object.values(value));

/** An object with these keys and no others. @type {(checks: Record<string, Check>) => Check} */
export const shape = (checks) => (value) =>
  object(value) &&
  Object.keys(value).every((key) => Object.hasOwn(checks, key)) &&
  Object.entries(checks).every(([key, check]) => check(value[key]));

export const point = list(number());

export const domain = list((side) => pair(number())(side) && side[0] < side[1]);
