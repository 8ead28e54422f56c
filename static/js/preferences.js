/** The reader's own choices, which the browser remembers and no link holds. */

const PREFIX = "descent-lab-";

/** A browser may forbid storage, in a frame above all. @returns {Storage | undefined} */
function storage() {
  try {
    return localStorage;
  } catch {
    return undefined;
  }
}

/** @param {string} name */
export const recall = (name) => storage()?.getItem(PREFIX + name);

/** @param {string} name @param {string | null} value Null forgets it. */
export function remember(name, value) {
  if (value === null) storage()?.removeItem(PREFIX + name);
  else storage()?.setItem(PREFIX + name, value);
}
