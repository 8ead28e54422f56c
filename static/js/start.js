/** What happens at start-up. */

/** Awaited in turn once every feature and the catalogue have loaded. Then the address is
 * opened, or if there is still no function, the gallery's first. @type {(() => unknown)[]} */
export const startHooks = [];
