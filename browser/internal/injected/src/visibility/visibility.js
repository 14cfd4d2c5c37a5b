// Which elements and text a user can see. Reading computed styles is the main cost
// of a traversal, so each property is read only where it can affect the result.

import { createWordSet, dom } from "../dom/accessors.js";
import { memoizePerCall } from "../dom/memoize.js";
import { getFlatTreeAncestors } from "../dom/traversal.js";
import { applyOverflow, emptyBounds, getPageBounds, getPositionedBounds, infiniteBounds, intersectBounds, overlaps } from "./bounds.js";
import { getClipBounds } from "./clip.js";
import { applyFilter } from "./color.js";
import { getAreaScale, hasLegibleSize, hasTextInBounds } from "./glyphs.js";
import { createCanvasLayer, hasTextContrast, minAlpha, noEffects, readEffects } from "./paint.js";
/** @import { PaintLayer } from "./paint.js" */

export const nonRenderedTags = createWordSet("head script style template noscript datalist defs symbol title desc metadata clipPath mask pattern marker");
/** Elements whose children are not rendered as content. */
export const opaqueTags = createWordSet("input select textarea img iframe frame video audio canvas progress meter");
/** A longer animation, in milliseconds, is not an entrance animation. */
const maxEntranceDuration = 2000;

/** The rendering state of one element. */
export class ElementVisibility {
  pageBounds = emptyBounds;
  /** The region in which its content is visible. */
  bounds = emptyBounds;
  /** The product of its own and its ancestors' opacities. */
  alpha = 1;
  isSvg = false;
  width = 0.5;
  height = 0.5;
  /** Whether its own box is within its bounds. Its content may be, even if this is false. */
  isInBounds = true;
  isScrollable = false;
  isOutOfFlow = false;
  /** Whether it also clips the positioned descendants that overflow would not clip. */
  clipsPositioned = false;
  /** Whether it is a closed details element. */
  isCollapsed = false;
  effects = noEffects;
  /** @type {boolean | undefined} */
  preservesLines;
  /** Cached by getAreaScale. @type {number | undefined} */
  areaScale;
  /** @type {boolean | undefined} */
  #hasVisibleStyle;
  /** @type {boolean | undefined} */
  #isTextVisible;
  /** @type {PaintLayer | undefined} */
  #layer;

  /** @param {Element} el @param {string} tag @param {CSSStyleDeclaration} style @param {string} display @param {ElementVisibility | null} parent */
  constructor(el, tag, style, display, parent) {
    this.el = el;
    this.tag = tag;
    this.style = style;
    this.display = display;
    this.parent = parent;
    this.pageBounds = parent ? parent.pageBounds : getPageBounds(el);
    this.bounds = parent ? parent.bounds : this.pageBounds;
    this.alpha = parent ? parent.alpha : 1;
    this.isSvg = tag === "svg" || (parent !== null && parent.isSvg && tag !== "foreignObject");
  }

  isVisible() {
    return this.isInBounds && (this.#hasVisibleStyle ??= this.style.visibility === "visible");
  }

  /** Whether its child text nodes are visible. @returns {boolean} */
  isTextVisible() {
    return (this.#isTextVisible ??= !this.isCollapsed && this.isVisible() && this.bounds !== emptyBounds && hasLegibleSize(this) && hasTextInBounds(this) && hasTextContrast(this));
  }

  /** Whether a style change or a scroll could reveal some of its content, or move it independently. */
  isVolatile() {
    return !this.isInBounds || this.#hasVisibleStyle === false || this.#isTextVisible === false || this.isCollapsed || this.isScrollable || this.isOutOfFlow;
  }

  /** Returns itself and its ancestors, innermost first. */
  getInclusiveAncestors() {
    const ancestors = [];
    for (let current = /** @type {ElementVisibility | null} */ (this); current; current = current.parent) ancestors.push(current);
    return ancestors;
  }

  /** Iterative, because a document can be nested deeper than the call stack. @returns {PaintLayer} */
  getLayer() {
    if (this.#layer) return this.#layer;
    const unresolved = [];
    let current = /** @type {ElementVisibility | null} */ (this);
    for (; current && !current.#layer; current = current.parent) unresolved.push(current);
    let layer = (current && current.#layer) ?? createCanvasLayer();
    while ((current = unresolved.pop() ?? null)) current.#layer = layer = current.display === "contents" ? layer : layer.getChild(current.style, current.effects);
    return layer;
  }
}

/**
 * Returns the rendering state of el, or null if nothing in its subtree is visible.
 * @param {Element} el @param {string} tag @param {ElementVisibility | null} parent
 */
export function computeVisibility(el, tag, parent) {
  if (nonRenderedTags.has(tag) || (parent?.isCollapsed && tag !== "summary")) return null;
  const style = getComputedStyle(el);
  const display = style.display;
  if (display === "none" || display === "") return null;
  const visibility = new ElementVisibility(el, tag, style, display, parent);
  if (display === "contents") {
    visibility.isInBounds = parent?.isInBounds ?? true;
    return visibility;
  }
  const effects = (visibility.effects = readEffects(el, style));
  if (effects !== noEffects && (visibility.alpha *= effects.alpha * applyFilter([0, 0, 0, 1], effects.filter)[3]) < minAlpha) return null;

  const box = dom.box(el);
  visibility.width = box.width;
  visibility.height = box.height;
  if (tag === "html" || tag === "body") return visibility;
  if (display !== "inline" || tag === "svg") return applyBoxLayout(visibility, box) ? visibility : null;
  if (!applyClip(visibility, style.clipPath, box)) return null;
  visibility.isInBounds = overlaps(box, visibility.bounds);
  return visibility;
}

/** Applies positioning, clipping and overflow, and returns false if they hide the subtree. @param {ElementVisibility} visibility @param {DOMRect} box */
function applyBoxLayout(visibility, box) {
  const { el, style } = visibility;
  const { contentVisibility, position } = style;
  if (contentVisibility === "hidden" || (style.backfaceVisibility === "hidden" && showsBackFace(visibility))) return false;
  visibility.isOutOfFlow = position !== "static" && position !== "relative";
  if (position === "absolute" || position === "fixed") {
    visibility.bounds = getPositionedBounds(visibility, position, box);
    if (!applyClip(visibility, style.clip, box)) return false;
  }
  if (!applyClip(visibility, style.clipPath, box)) return false;
  visibility.isInBounds = overlaps(box, visibility.bounds);
  if (!visibility.isInBounds && hasEntranceAnimation(el)) {
    visibility.isInBounds = true;
    visibility.bounds = infiniteBounds;
  }
  // With content-visibility: auto, an off-screen box has only a placeholder size.
  const containsPaint = contentVisibility !== "auto" && /paint|strict|content/.test(style.contain) && !/^table-(?!cell)/.test(visibility.display);
  visibility.clipsPositioned ||= containsPaint;
  if (containsPaint || style.overflow !== "visible") applyOverflow(visibility, box, containsPaint);
  else if ((box.width === 0 || box.height === 0) && getAreaScale(visibility) === 0 && !visibility.getInclusiveAncestors().some((ancestor) => hasEntranceAnimation(ancestor.el))) return false;
  visibility.isCollapsed = visibility.tag === "details" && dom.attribute(el, "open") === null;
  return true;
}

/** Applies a computed clip or clip-path, and returns false if it hides the subtree. @param {ElementVisibility} visibility @param {string} clip @param {DOMRect} box */
function applyClip(visibility, clip, box) {
  if (clip === "none" || clip === "auto" || hasEntranceAnimation(visibility.el)) return true;
  visibility.clipsPositioned = true;
  visibility.bounds = intersectBounds(visibility.bounds, getClipBounds(visibility.el, clip, box));
  return visibility.bounds !== emptyBounds;
}

/** Whether 3D transforms turn the element away from the viewer. @param {ElementVisibility} visibility */
function showsBackFace(visibility) {
  let direction = 1;
  for (const [depth, { style }] of visibility.getInclusiveAncestors().entries()) {
    if (depth > 0 && style.rotate !== "none") return false;
    direction *= new DOMMatrix(style.transform).m33;
  }
  return direction < 0 && visibility.style.rotate === "none";
}

/** Returns the rendering state of the parent of el: null for the root, and undefined if an ancestor hides el. @param {Element} el */
export function computeAncestorVisibility(el) {
  let visibility = null;
  for (const ancestor of getFlatTreeAncestors(el)) {
    visibility = computeVisibility(ancestor, dom.tag(ancestor), visibility);
    if (!visibility) return undefined;
  }
  return visibility;
}

const getVisibilityCache = memoizePerCall(() => /** @type {Map<Element, ElementVisibility | null>} */ (new Map()));

/** Whether the child text nodes of el are visible. Results are cached, for callers that test many elements. @param {Element} el */
export function hasVisibleText(el) {
  const cache = getVisibilityCache();
  let visibility = null;
  for (const current of [...getFlatTreeAncestors(el), el]) {
    if (!cache.has(current)) cache.set(current, computeVisibility(current, dom.tag(current), visibility));
    visibility = cache.get(current);
    if (!visibility || opaqueTags.has(visibility.tag)) return false;
  }
  return visibility?.isTextVisible() ?? false;
}

/** Whether el is fading, sliding or zooming in. @param {Element} el */
export function hasEntranceAnimation(el) {
  return Element.prototype.getAnimations.call(el).some(({ playState, effect }) => {
    if (playState !== "running" || !(effect instanceof KeyframeEffect) || Number(effect.getComputedTiming().endTime) > maxEntranceDuration) return false;
    return effect.getKeyframes().at(-1)?.opacity !== "0";
  });
}
