// Decides whether text changes any pixel, by compositing its colour through its ancestors' backgrounds and effects.
// Where the backdrop is unknown, the text counts as visible.

import { createWordSet, dom } from "../dom/accessors.js";
import { memoizePerCall } from "../dom/memoize.js";
import { isEmpty, listTrees } from "../dom/shadow.js";
import { overlaps } from "./bounds.js";
import { applyFilter, composite, extractColors, hasContrast, multiplyAlpha, parseColor, transparentColor, unknownColors } from "./color.js";
import { hasEntranceAnimation } from "./visibility.js";
/** @import { Color } from "./color.js" */
/** @import { ElementVisibility } from "./visibility.js" */

/** The properties that apply to an element's subtree as a group. @typedef {{alpha: number, filter: string, blendMode: string}} Effects */

/** @type {Effects} */
export const noEffects = { alpha: 1, filter: "none", blendMode: "normal" };
/** A lower opacity is not perceptible. */
export const minAlpha = 0.05;
const graphicTags = createWordSet("img svg video canvas iframe object embed rect circle ellipse path polygon polyline line use image");
/** Text with no contrast is compared with every painted box, hence the limit. */
const maxPaintedBoxes = 5000;
const maxPixelSamples = 256;

/** Returns the group effects of el. An entrance animation is about to remove them. @param {Element} el @param {CSSStyleDeclaration} style @returns {Effects} */
export function readEffects(el, style) {
  const { opacity, filter, maskImage, mixBlendMode: blendMode } = style;
  if ((opacity === "1" && filter === "none" && maskImage === "none" && blendMode === "normal") || hasEntranceAnimation(el)) return noEffects;
  return { alpha: Number(opacity) * (maskImage === "none" ? 1 : getMaskAlpha(style)), filter, blendMode };
}

/** Returns the highest opacity that the mask lets through. @param {CSSStyleDeclaration} style */
function getMaskAlpha({ maskImage, maskSize, maskMode }) {
  if (maskSize.split(", ").every((size) => size.split(" ").some((length) => parseFloat(length) === 0))) return 0;
  return Math.max(0, ...extractColors(maskImage).map(([red, green, blue, alpha]) => alpha * (maskMode === "luminance" ? Math.max(red, green, blue) / 255 : 1)));
}

/** Returns the colours that an element's background can have at one point. @param {CSSStyleDeclaration} style */
function getBackgroundColors(style) {
  const color = parseColor(style.backgroundColor);
  if (style.backgroundImage === "none") return [color];
  const colors = extractColors(style.backgroundImage).map((stop) => composite(stop, color));
  return /^(auto|cover)$/.test(style.backgroundSize) ? colors : [...colors, color];
}

/** The background and effects of an element. Elements with neither use their parent's layer, and equal siblings share one. */
export class PaintLayer {
  /** The largest blur radius of this layer and its ancestors. */
  blurRadius = 0;
  /** @type {Map<string, PaintLayer>} */
  #children = new Map();
  /** The results of showsColor for plain text, by computed colour. @type {Map<string, boolean>} */
  #contrastCache = new Map();

  /** @param {PaintLayer | null} parent @param {Color[]} backgrounds @param {Effects} effects @param {Color[]} glyphBackgrounds from background-clip: text */
  constructor(parent, backgrounds, effects, glyphBackgrounds) {
    this.parent = parent;
    this.backgrounds = backgrounds;
    this.effects = effects;
    this.glyphBackgrounds = glyphBackgrounds;
    this.blurRadius = Math.max(parent?.blurRadius ?? 0, Number(/blur\(([^p]+)px/.exec(effects.filter)?.[1] ?? 0));
  }

  /** Returns the layer of a child element. @param {CSSStyleDeclaration} style @param {Effects} effects @returns {PaintLayer} */
  getChild(style, effects) {
    const { backgroundColor, backgroundImage } = style;
    if (effects === noEffects && backgroundImage === "none" && backgroundColor === "rgba(0, 0, 0, 0)") return this;
    const { backgroundClip, backgroundSize } = style;
    const key = [backgroundColor, backgroundImage, backgroundClip, backgroundSize, effects.alpha, effects.filter, effects.blendMode].join(";");
    let child = this.#children.get(key);
    if (!child) {
      const colors = getBackgroundColors(style);
      child = backgroundClip.includes("text") ? new PaintLayer(this, [transparentColor], effects, colors) : new PaintLayer(this, colors, effects, this.glyphBackgrounds);
      this.#children.set(key, child);
    }
    return child;
  }

  /** A cached showsColor. @param {string} color */
  showsComputedColor(color) {
    let result = this.#contrastCache.get(color);
    if (result === undefined) this.#contrastCache.set(color, (result = this.showsColor(parseColor(color))));
    return result;
  }

  /** Whether a glyph of color in this layer makes a pixel differ from the same pixel without it. @param {Color} color */
  showsColor(color) {
    let samples = [[color, transparentColor]];
    let blendMode = "normal";
    for (let layer = /** @type {PaintLayer | null} */ (this); layer; layer = layer.parent) {
      const { backgrounds, effects } = layer;
      /** @param {Color} pixel @param {Color} background */
      const paint = (pixel, background) => multiplyAlpha(applyFilter(composite(pixel, background, blendMode), effects.filter), effects.alpha);
      // The background has no influence on opaque pixels.
      samples = samples.flatMap((pair) => backgrounds.slice(0, pair[1][3] === 1 && blendMode === "normal" ? 1 : Infinity).map((background) => pair.map((pixel) => paint(pixel, background))));
      if (samples.length > maxPixelSamples) return true;
      if (effects.blendMode !== "normal" || backgrounds.some((background) => background[3] > 0)) blendMode = effects.blendMode;
    }
    return samples.some(([withGlyph, withoutGlyph]) => hasContrast(withGlyph, withoutGlyph));
  }
}

/** Returns the layer of the document's canvas. The canvas of a frame is transparent. */
export function createCanvasLayer() {
  const { colorScheme } = getComputedStyle(dom.documentElement(document));
  const schemes = colorScheme === "normal" ? (dom.all(document, "meta[name=color-scheme i]")[0]?.getAttribute("content") ?? "") : colorScheme;
  const isDark = schemes.includes("dark") && (!schemes.includes("light") || matchMedia("(prefers-color-scheme: dark)").matches);
  return new PaintLayer(null, window === top ? [isDark ? [18, 18, 18, 1] : [255, 255, 255, 1]] : unknownColors, noEffects, []);
}

/** Whether the text of an element differs from what is behind it. @param {ElementVisibility} visibility */
export function hasTextContrast(visibility) {
  const layer = visibility.getLayer();
  if (!visibility.isSvg && layer.showsComputedColor(visibility.style.webkitTextFillColor)) return true;
  const colors = getGlyphColors(visibility).filter((color) => color[3] >= minAlpha);
  return colors.some((color) => layer.showsColor(color)) || (colors.length > 0 && mayHaveOtherBackdrop(visibility, colors));
}

/** Returns every colour that the text of an element paints: fill, stroke, shadows and clipped backgrounds. @param {ElementVisibility} visibility */
function getGlyphColors(visibility) {
  const { style } = visibility;
  const shadows = extractColors(style.textShadow);
  if (visibility.isSvg) {
    const strokes = parseFloat(style.strokeWidth) === 0 ? [] : extractColors(style.stroke).map((color) => multiplyAlpha(color, Number(style.strokeOpacity)));
    return [...extractColors(style.fill).map((color) => multiplyAlpha(color, Number(style.fillOpacity))), ...strokes, ...shadows];
  }
  const fill = parseColor(style.webkitTextFillColor);
  const strokes = style.webkitTextStrokeWidth === "0px" ? [] : [parseColor(style.webkitTextStrokeColor)];
  return [fill, ...visibility.getLayer().glyphBackgrounds.map((background) => composite(fill, background)), ...strokes, ...shadows];
}

/** Whether something other than its ancestors' backgrounds may contrast with the text. @param {ElementVisibility} visibility @param {Color[]} colors */
function mayHaveOtherBackdrop(visibility, colors) {
  const box = dom.box(visibility.el);
  for (const { el, tag, style, display } of visibility.getInclusiveAncestors()) {
    if (hasDecoration(el, style) || /drop-shadow|url/.test(style.filter)) return true;
    const backgrounds = display === "contents" ? [transparentColor] : getBackgroundColors(style);
    // Text can overflow the box that provides its background.
    if (backgrounds.some((color) => color[3] > 0) && tag !== "html" && tag !== "body" && !overlaps(box, dom.box(el))) return true;
    if (backgrounds.every((color) => color[3] === 1)) break;
    if (tag === "dialog") return true;
  }
  const paintedBoxes = getPaintedBoxes();
  const ancestors = new Set(visibility.getInclusiveAncestors().map(({ el }) => el));
  return paintedBoxes.length > maxPaintedBoxes || paintedBoxes.some((other) => {
    if (!overlaps(other.box, box) || ancestors.has(other.el)) return false;
    return other.colors.some((background) => background[3] > 0 && colors.some((color) => hasContrast(color, background)));
  });
}

/** Whether el paints more than its background behind its content. @param {Element} el @param {CSSStyleDeclaration} style */
function hasDecoration(el, style) {
  if (style.boxShadow.includes("inset") || style.borderImageSource !== "none" || style.backdropFilter !== "none") return true;
  return ["::before", "::after"].some((name) => {
    const pseudo = getComputedStyle(el, name);
    return pseudo.content !== "none" && (pseudo.position === "absolute" || pseudo.position === "fixed" || pseudo.backgroundImage !== "none");
  });
}

/** Every box of the document that can be behind text, with its possible colours. */
const getPaintedBoxes = memoizePerCall(() => listTrees().roots.flatMap((root) => [...dom.all(root, "*")]).flatMap((el) => {
  if (!dom.rendered(el)) return [];
  const style = getComputedStyle(el);
  const colors = graphicTags.has(dom.tag(el)) || (isEmpty(el) && hasDecoration(el, style)) ? unknownColors : getBackgroundColors(style);
  return colors.some((color) => color[3] > 0) ? [{ el, box: dom.box(el), colors }] : [];
}));
