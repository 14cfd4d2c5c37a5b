// The region in which an element's content can be seen, after clipping and with scrolling.

import { dom } from "../dom/accessors.js";
/** @import { ElementVisibility } from "./visibility.js" */

/** A rectangle in viewport coordinates. @typedef {{left: number, top: number, right: number, bottom: number}} Bounds */

/** A smaller box shows nothing. Screen reader text is put in one. */
export const minBoxSize = 2;
/** A box with hidden overflow and at least this height is assumed to be scrolled by script. */
const minScrollPanelHeight = 200;
/** The horizontal distance past the viewport at which a positioned box counts as off-screen. */
const maxHorizontalOffset = 3000;
/** @type {Bounds} */
export const emptyBounds = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };
/** @type {Bounds} */
export const infiniteBounds = { left: -Infinity, top: -Infinity, right: Infinity, bottom: Infinity };

/** @param {DOMRect} box @param {Bounds} bounds */
export function overlaps({ x, y, width, height }, bounds) {
  return (width ? x + width > bounds.left && x < bounds.right : x >= bounds.left && x <= bounds.right) &&
    (height ? y + height > bounds.top && y < bounds.bottom : y >= bounds.top && y <= bounds.bottom);
}

/** Returns the intersection, or emptyBounds if it is too small to show anything. @param {Bounds} a @param {Bounds} b @returns {Bounds} */
export function intersectBounds(a, b) {
  const result = { left: Math.max(a.left, b.left), top: Math.max(a.top, b.top), right: Math.min(a.right, b.right), bottom: Math.min(a.bottom, b.bottom) };
  return result.right - result.left < minBoxSize || result.bottom - result.top < minBoxSize ? emptyBounds : result;
}

/** Returns the scrollable area of the document. @param {Element} root @returns {Bounds} */
export function getPageBounds(root) {
  const overflowWidth = Math.max(0, (document.scrollingElement ?? root).scrollWidth - innerWidth);
  const left = (getComputedStyle(document.body ?? root).direction === "rtl" ? -overflowWidth : 0) - scrollX;
  return { left, top: -scrollY, right: left + innerWidth + overflowWidth, bottom: Infinity };
}

/**
 * Returns the bounds of an absolute or fixed box, which only its containing blocks clip.
 * @param {ElementVisibility} visibility @param {string} position @param {DOMRect} box @returns {Bounds}
 */
export function getPositionedBounds({ parent, pageBounds }, position, box) {
  for (let ancestor = parent; ancestor; ancestor = ancestor.parent) {
    if (ancestor.clipsPositioned || (position === "absolute" && ancestor.style.position !== "static") || ancestor.style.transform !== "none") {
      if (ancestor.bounds !== pageBounds) return ancestor.bounds;
      position = "absolute";
      break;
    }
  }
  if (position === "fixed") return { left: 0, top: 0, right: innerWidth, bottom: innerHeight };
  return Math.abs(box.x + scrollX) > innerWidth + maxHorizontalOffset ? emptyBounds : pageBounds;
}

/** Updates visibility for a box that scrolls or clips its overflow. @param {ElementVisibility} visibility @param {DOMRect} box @param {boolean} containsPaint */
export function applyOverflow(visibility, box, containsPaint) {
  const { el, style } = visibility;
  const { overflowX, overflowY } = style;
  const [clipsX, clipsY] = [containsPaint || overflowX !== "visible", containsPaint || overflowY !== "visible"];
  if (!visibility.isInBounds || (clipsX && box.width < minBoxSize) || (clipsY && box.height < minBoxSize)) {
    visibility.isInBounds = false;
    visibility.bounds = emptyBounds;
    return;
  }
  const scrollsY = overflowY === "auto" || overflowY === "scroll";
  const bounds = { ...visibility.bounds };
  if (clipsX) {
    const overflowWidth = overflowX === "auto" || overflowX === "scroll" ? dom.scrollWidth(el) - dom.clientWidth(el) : 0;
    bounds.left = overflowWidth ? box.left - dom.scrollLeft(el) - (style.direction === "rtl" ? overflowWidth : 0) : Math.max(box.left, bounds.left);
    bounds.right = overflowWidth ? bounds.left + box.width + overflowWidth : Math.min(box.right, bounds.right);
  }
  if (clipsY) {
    const overflowHeight = scrollsY || box.height >= minScrollPanelHeight ? dom.scrollHeight(el) - dom.clientHeight(el) : 0;
    bounds.top = overflowHeight ? box.top - dom.scrollTop(el) - (style.flexDirection === "column-reverse" ? overflowHeight : 0) : Math.max(box.top, bounds.top);
    bounds.bottom = overflowHeight ? bounds.top + box.height + overflowHeight : Math.min(box.bottom, bounds.bottom);
    visibility.isScrollable = scrollsY && overflowHeight > minBoxSize;
  }
  visibility.bounds = bounds;
}
