/** The page's own files, for an export that must stand alone. */

import { request } from "../api.js";

/** @param {string} path Within static/. @returns {Promise<Blob>} */
export const asset = (path) => request(new URL(`../../${path}`, import.meta.url).href);

/** @param {Blob} blob @returns {Promise<string>} */
export function dataUrl(blob) {
  return new Promise((done) => {
    const reader = new FileReader();
    reader.onload = () => done(String(reader.result));
    reader.readAsDataURL(blob);
  });
}

/** @param {string} family @param {string} file In static/fonts/. */
export async function fontFace(family, file) {
  const source = await dataUrl(await asset(`fonts/${file}`));
  return `@font-face { font-family: ${family}; font-weight: 400 700; src: url("${source}"); }`;
}
