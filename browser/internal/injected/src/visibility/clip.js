// Bounding rectangles of the computed values of clip and clip-path.

import { dom } from "../dom/accessors.js";
import { getFlatTreeAncestors } from "../dom/traversal.js";
import { emptyBounds, infiniteBounds, minBoxSize } from "./bounds.js";
import { getCanvasContext } from "./color.js";
/** @import { Bounds } from "./bounds.js" */

/** Matches one computed length, percentage or keyword. */
const lengthPattern = /calc\([^()]*\)|[^\s,()]+/g;

/** Resolves a computed length against size. The result is NaN for a keyword. @param {string} length @param {number} size */
function resolveLength(length, size) {
  const terms = Array.from(length.replaceAll("- ", "-").matchAll(/(-?[\d.]+(?:e[+-]?\d+)?)(px|%)/g), ([, value, unit]) => Number(value) * (unit === "%" ? size / 100 : 1));
  return terms.length > 0 ? terms.reduce((sum, term) => sum + term) : NaN;
}

/** Returns a rectangle that contains the region that clip leaves visible. @param {Element} el @param {string} clip @param {DOMRect} box @returns {Bounds} */
export function getClipBounds(el, clip, box) {
  const [, shape, parameters = ""] = /^([a-z]+)\((.*)\)/.exec(clip) ?? [];
  if (shape === "url") return isEmptyClipPath(dom.byId(dom.root(el), parameters.slice(2, -1))) ? emptyBounds : infiniteBounds;
  if (shape === "path") return pathIntersectsBox(/"(.*)"/.exec(parameters)?.[1] ?? "", box) ? infiniteBounds : emptyBounds;
  // Nested math functions are not resolved, and SVG elements have other reference boxes and units.
  if (/\b(min|max|clamp)\(/.test(parameters) || (el instanceof SVGElement && el.ownerSVGElement)) return infiniteBounds;
  // Lengths apply before transforms, so the shape is resolved against the layout size.
  const [width, height] = el instanceof HTMLElement ? [dom.offsetWidth(el), dom.offsetHeight(el)] : [box.width, box.height];
  const [left, minY, right, maxY] = getShapeExtent(shape, parameters, width, height);
  if (right - left < minBoxSize || maxY - minY < minBoxSize) return emptyBounds;
  const isTransformed = Math.abs(box.width - width) > 1 || Math.abs(box.height - height) > 1;
  if (isTransformed || Number.isNaN(left + minY + right + maxY)) return infiniteBounds;
  return { left: box.x + left, top: box.y + minY, right: box.x + right, bottom: box.y + maxY };
}

/** Returns the left, top, right and bottom of a basic shape, or NaN where unknown. @param {string} shape @param {string} parameters @param {number} width @param {number} height */
function getShapeExtent(shape, parameters, width, height) {
  const [sizeText, centerText = "50% 50%"] = parameters.replace(/^(evenodd|nonzero)|round .*/g, "").split(/\bat /);
  const lengths = sizeText.match(lengthPattern) ?? [];
  if (shape === "inset") {
    const [upper = "", right = upper, lower = upper, left = right] = lengths;
    return [resolveLength(left, width), resolveLength(upper, height), width - resolveLength(right, width), height - resolveLength(lower, height)];
  }
  if (shape === "rect") return [3, 0, 1, 2].map((side) => (lengths[side] === "auto" ? [0, width, height, 0][side] : parseFloat(lengths[side])));
  if (shape === "polygon") {
    const [xs, ys] = [width, height].map((size, axis) => lengths.filter((_, i) => i % 2 === axis).map((length) => resolveLength(length, size)));
    const isDegenerate = xs.every((x, i) => i === 0 || Math.abs((x - xs[0]) * (ys[i - 1] - ys[0]) - (xs[i - 1] - xs[0]) * (ys[i] - ys[0])) < 1);
    return isDegenerate ? [0, 0, 0, 0] : [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)];
  }
  if (shape !== "circle" && shape !== "ellipse") return [NaN, NaN, NaN, NaN];
  const [x, y] = [width, height].map((size, axis) => resolveLength(centerText.match(lengthPattern)?.[axis] ?? "", size));
  const diagonal = Math.hypot(width, height) / Math.SQRT2;
  const [radiusX, radiusY] = [width, height].map((size, axis) => (shape === "circle" ? resolveLength(lengths[0] ?? "", diagonal) : resolveLength(lengths[axis] ?? "", size)));
  return [x - radiusX, y - radiusY, x + radiusX, y + radiusY];
}

/** Whether el is a clipPath element whose shapes have no area. @param {Element | null} el */
function isEmptyClipPath(el) {
  if (!(el instanceof SVGClipPathElement) || getFlatTreeAncestors(el).some((ancestor) => getComputedStyle(ancestor).display === "none")) return false;
  return [...el.children].every((shape) => !(shape instanceof SVGGraphicsElement) || shape.getBBox().width * shape.getBBox().height === 0);
}

/** Whether the SVG path data covers a point of a 32 by 32 grid on box. @param {string} data @param {DOMRect} box */
function pathIntersectsBox(data, { width, height }) {
  const path = new Path2D(data);
  const fractions = Array.from({ length: 32 }, (_, i) => (i + 0.5) / 32);
  return fractions.some((y) => fractions.some((x) => getCanvasContext().isPointInPath(path, x * width, y * height)));
}
