// Colour arithmetic. Chrome's canvas evaluates colour syntax, filters and blend modes.

import { memoizePerCall } from "../dom/memoize.js";

/** Red, green and blue from 0 to 255, and alpha from 0 to 1, not premultiplied. @typedef {number[]} Color */

export const transparentColor = [0, 0, 0, 0];
/** Stands for content of unknown colour, such as an image: every colour contrasts with one of these. */
export const unknownColors = [[0, 0, 0, 1], [255, 255, 255, 1]];
/** The largest channel difference, out of 255, that is not perceptible. */
const maxImperceptibleDifference = 8;
/** Matches a colour in a computed value, where every colour has functional notation. */
const colorPattern = /\b(?:rgba?|(?:ok)?l(?:ab|ch)|color)\([^()]*\)/g;

/** @type {OffscreenCanvasRenderingContext2D | undefined} */
let canvasContext;
const getPixelCache = memoizePerCall(() => /** @type {Map<string, Color>} */ (new Map()));

export function getCanvasContext() {
  return (canvasContext ??= /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true })));
}

/** Returns the pixel that results from painting source over backdrop. @param {string} source @param {{backdrop?: string, filter?: string, blendMode?: string}} options */
function renderPixel(source, { backdrop = "transparent", filter = "none", blendMode = "source-over" } = {}) {
  const key = `${source};${backdrop};${filter};${blendMode}`;
  let pixel = getPixelCache().get(key);
  if (pixel) return pixel;
  const context = getCanvasContext();
  context.reset();
  context.fillStyle = backdrop;
  context.fillRect(0, 0, 1, 1);
  Object.assign(context, { fillStyle: source, filter, globalCompositeOperation: blendMode.replace("plus-", "") }).fillRect(0, 0, 1, 1);
  const [red, green, blue, alpha] = context.getImageData(0, 0, 1, 1).data;
  getPixelCache().set(key, (pixel = [red, green, blue, alpha / 255]));
  return pixel;
}

/** @param {string} text a computed colour @returns {Color} */
export function parseColor(text) {
  const match = /^rgba?\((\d+), (\d+), (\d+)(?:, ([\d.]+))?\)$/.exec(text);
  return match ? [Number(match[1]), Number(match[2]), Number(match[3]), Number(match[4] ?? 1)] : renderPixel(text);
}

/** @param {Color} color */
function formatColor(color) {
  return `rgba(${color.join()})`;
}

/** Returns the colours that a computed image, shadow or SVG paint can produce. @param {string} value */
export function extractColors(value) {
  return /\b(url|paint)\(|^context-/.test(value) ? unknownColors : (value.match(colorPattern) ?? []).map(parseColor);
}

/** @param {Color} color @param {number} factor */
export function multiplyAlpha(color, factor) {
  return color.with(3, color[3] * factor);
}

/** @param {Color} source @param {Color} backdrop @returns {Color} */
export function composite(source, backdrop, blendMode = "normal") {
  if (blendMode !== "normal") return renderPixel(formatColor(source), { backdrop: formatColor(backdrop), blendMode });
  const backdropAlpha = backdrop[3] * (1 - source[3]);
  const alpha = source[3] + backdropAlpha;
  return source.map((channel, i) => (i === 3 ? alpha : (channel * source[3] + backdrop[i] * backdropAlpha) / (alpha || 1)));
}

/** Applies the colour functions of a computed filter. @param {Color} color @param {string} filter */
export function applyFilter(color, filter) {
  const colorFilter = filter === "none" ? null : filter.match(/\b(brightness|contrast|grayscale|hue-rotate|invert|opacity|saturate|sepia)\([^()]*\)/g);
  return colorFilter ? renderPixel(formatColor(color), { filter: colorFilter.join(" ") }) : color;
}

/** @param {Color} first @param {Color} second */
export function hasContrast(first, second) {
  return [0, 1, 2].some((i) => Math.abs(first[i] - second[i]) > maxImperceptibleDifference);
}
