// Decides whether an element's text is rendered at a legible size and within its bounds.

import { dom } from "../dom/accessors.js";
import { memoizePerCall } from "../dom/memoize.js";
import { getShadowRoot } from "../dom/shadow.js";
import { emptyBounds, intersectBounds, minBoxSize, overlaps } from "./bounds.js";
import { hasEntranceAnimation } from "./visibility.js";
/** @import { ElementVisibility } from "./visibility.js" */

/** The smallest legible font size in pixels, after transforms. */
const minFontSize = 3;

/** @param {ElementVisibility} visibility */
export function hasLegibleSize(visibility) {
  const { el, style, width, height } = visibility;
  if (visibility.isSvg) return Math.max(width, height) >= minFontSize && Math.min(width, height) >= minBoxSize && el.closest("text") !== null;
  const fontSize = parseFloat(style.fontSize);
  if (visibility.getLayer().blurRadius >= fontSize) return false;
  const areaScale = getAreaScale(visibility);
  if (areaScale === 1) return fontSize >= minFontSize;
  const isFlattened = areaScale < 0.5 && Math.min(width, height) < minBoxSize && visibility.display !== "contents";
  const isLegible = fontSize * Math.sqrt(areaScale) >= minFontSize && !isFlattened;
  return isLegible || (fontSize >= minFontSize && visibility.getInclusiveAncestors().some((ancestor) => hasEntranceAnimation(ancestor.el)));
}

/** Returns the factor by which transforms and zoom scale the element's area. @param {ElementVisibility} visibility */
export function getAreaScale(visibility) {
  // Transforms do not apply to inline boxes, whose offset size is also unreliable across line breaks.
  let block = visibility;
  while (block.parent && (block.display === "inline" || block.display === "contents")) block = block.parent;
  block.areaScale ??= measureAreaScale(block);
  return block === visibility ? block.areaScale : block.areaScale * (dom.zoom(visibility.el) / dom.zoom(block.el)) ** 2;
}

/** @param {ElementVisibility} visibility */
function measureAreaScale(visibility) {
  const { el, width, height } = visibility;
  if (!(el instanceof HTMLElement)) return 1;
  const [layoutWidth, layoutHeight] = [dom.offsetWidth(el), dom.offsetHeight(el)];
  if (Math.abs(width - layoutWidth) <= 1 && Math.abs(height - layoutHeight) <= 1) return 1;
  const measuredScale = layoutWidth * layoutHeight > 0 ? (width * height) / (layoutWidth * layoutHeight) : ((width + height) / (layoutWidth + layoutHeight)) ** 2;
  // Rotation enlarges the bounding box, so the determinants are needed too.
  return Math.min(measuredScale, visibility.getInclusiveAncestors().reduce((scale, { style }) => {
    const { a, b, c, d } = new DOMMatrix(style.transform);
    const [scaleX, scaleY = scaleX] = style.scale === "none" ? [1] : style.scale.split(" ").map(Number);
    return scale * Math.abs((a * d - b * c) * scaleX * scaleY);
  }, dom.zoom(el) ** 2));
}

/** Whether some of the element's own text is within its bounds. Indentation and padding can move text out of a visible box. @param {ElementVisibility} visibility */
export function hasTextInBounds({ el, style, display, bounds, pageBounds }) {
  if (display === "inline" || display === "contents" || (bounds === pageBounds && style.textIndent === "0px")) return true;
  const range = getMeasuringRange();
  let hasText = false;
  for (let node = dom.firstChild(getShadowRoot(el) ?? el); node; node = dom.nextSibling(node)) {
    if (!(node instanceof Text) || node.data.trim() === "") continue;
    range.selectNodeContents(node);
    const box = range.getBoundingClientRect();
    if (intersectBounds(box, bounds) !== emptyBounds || (box.width < minBoxSize && overlaps(box, bounds))) return true;
    hasText = true;
  }
  return !hasText;
}

/** Every live range slows DOM mutation, so one is reused. */
const getMeasuringRange = memoizePerCall(() => new Range());
