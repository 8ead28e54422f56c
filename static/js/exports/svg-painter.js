/** A painter that writes SVG. */

import { drawable, TEXT_SIZE } from "../picture/painter.js";
import { colour } from "../theme.js";

// XML has no way to write these.
const UNWRITABLE = /[\p{Cc}\p{Cs}\uFFFE\uFFFF]/gu;

/** @param {string} text */
const escaped = (text) =>
  text.replace(UNWRITABLE, " ").replace(/[<>&"]/g, (mark) => `&#${mark.charCodeAt(0)};`);

/** @param {number} pixels */
const short = (pixels) => Math.round(pixels * 100) / 100;

/** The only way that text and values enter the markup.
 * @param {string} name @param {Record<string, string | number | false | undefined>} attributes */
export function opening(name, attributes) {
  const given = Object.entries(attributes).filter(([, value]) => value === 0 || value);
  return `<${name}${given.map(([key, value]) => ` ${key}="${escaped(String(value))}"`).join("")}>`;
}

/** @param {string} name @param {Parameters<typeof opening>[1]} attributes */
export const tag = (name, attributes, text = "") =>
  `${opening(name, attributes)}${escaped(text)}</${name}>`;

/** @type {WeakMap<HTMLCanvasElement, string>} */
const encoded = new WeakMap();

/**
 * @param {string[]} marks Receives the markup, piece by piece.
 * @param {{family: string, scale: number}} face
 * @returns {import("../picture/painter.js").Painter}
 */
export function svgPainter(marks, { family, scale }) {
  /** @param {string} d @param {import("../picture/painter.js").Style} style */
  function finish(d, { stroke, fill, width = 2, dash = [], alpha = 1 }) {
    if (!d) return;
    const line = stroke && {
      stroke: colour(stroke),
      "stroke-width": short(width * scale),
      "stroke-dasharray": dash.join(" "),
    };
    const opacity = alpha < 1 && alpha;
    marks.push(tag("path", { d, fill: fill ? colour(fill) : "none", ...line, opacity }));
  }
  return {
    scale,
    path(points, style) {
      const moves = points.map((point, index) => {
        if (!drawable(point)) return "";
        return `${index && drawable(points[index - 1]) ? "L" : "M"}${short(point[0])} ${short(point[1])}`;
      });
      const d = moves.join("");
      finish(d && style.fill ? `${d}Z` : d, style);
    },
    circles(centres, radius, style) {
      const r = short(radius * scale);
      const ring = `a${r} ${r} 0 1 0 ${-2 * r} 0a${r} ${r} 0 1 0 ${2 * r} 0`;
      const rings = centres.filter(drawable).map(([x, y]) => `M${short(x + r)} ${short(y)}${ring}`);
      finish(rings.join(""), style);
    },
    text([x, y], text, { fill = "ink", halo, size = TEXT_SIZE, weight, align, alpha = 1 }) {
      if (!drawable([x, y])) return;
      const common = {
        // Slide programs ignore `dominant-baseline` and `paint-order`, so neither is used.
        ...{ x: short(x), y: short(y + 0.32 * size * scale), opacity: alpha < 1 && alpha },
        ...{ "font-family": family, "font-size": short(size * scale), "font-weight": weight },
        "text-anchor": { left: "start", center: "middle", right: "end" }[align ?? "center"],
      };
      if (halo) {
        const outline = { fill: "none", stroke: colour(halo), "stroke-width": short(4 * scale) };
        marks.push(tag("text", { ...common, ...outline }, text));
      }
      marks.push(tag("text", { ...common, fill: colour(fill) }, text));
    },
    image(source, { left: x, top: y, width, height }, { alpha = 1, smooth = false }) {
      if (!encoded.has(source)) encoded.set(source, source.toDataURL());
      marks.push(
        tag("image", {
          ...{ x, y, width, height, opacity: alpha, preserveAspectRatio: "none" },
          style: !smooth && "image-rendering: pixelated",
          href: encoded.get(source),
        }),
      );
    },
    clip({ left: x, top: y, width, height }, draw) {
      const id = `layers-clip-${marks.length}`;
      marks.push(
        `${opening("clipPath", { id })}${tag("rect", { x, y, width, height })}</clipPath>`,
        opening("g", { "clip-path": `url(#${id})` }),
      );
      draw();
      marks.push("</g>");
    },
  };
}
