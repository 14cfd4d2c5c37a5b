// Prepares a document for a screenshot of all its content. Styles are overridden by animations, which leave the DOM as it is.

import { revealElements } from "../activity/lazy.js";
import { findPlaceholders, intersectsViewport } from "../activity/placeholders.js";
import { listObservedElements } from "../activity/query.js";
import { waitForFrame, waitForTimeout } from "../activity/scheduling.js";
import { createElementWalker, dom } from "../dom/accessors.js";
import { getFlatTreeAncestors } from "../dom/traversal.js";

/** The part of the viewport's area from which a scroll container holds the page's main content. */
const minContainerAreaRatio = 0.3;
const imageTimeout = 5000;

/** @type {(() => void)[]} */
const undoSteps = [];
/** The main scroll container. @type {Element | undefined} */
let container;

/**
 * Triggers lazy content, and expands the main scroll container.
 * @returns {Promise<boolean>} whether anything was changed or scrolled to
 */
export async function expandPage() {
  const elements = listElements();
  for (const el of elements) if (getComputedStyle(el).contentVisibility === "auto") overrideStyle(el, { contentVisibility: "visible" });
  const lazyElements = [
    ...elements.filter((el) => dom.matches(el, "iframe[loading=lazy i],img[data-src],img[data-srcset]") || isLoadingImage(el)),
    ...listObservedElements(),
    ...findPlaceholders(document, () => true).map(({ element }) => element),
  ].filter((el) => dom.rendered(el) && !intersectsViewport(el));
  await revealElements(lazyElements); // First, since an expanded container may be fixed, and out of reach of scrolling.
  container = findMainScrollContainer(elements);
  if (container) expandContainer(container);
  return undoSteps.length > 0 || lazyElements.length > 0;
}

/** Waits for the images, and reports what a screenshot would still lack. */
export async function finishExpansion() {
  const images = listElements().filter(isLoadingImage);
  if (images.length > 0) {
    await Promise.race([Promise.allSettled(images.map((image) => image.decode())), waitForTimeout(imageTimeout)]);
    await waitForFrame();
  }
  // Lazy content may have made the container overflow again.
  if (container && getOverflow(container) > 1) expandContainer(container);
  return { loadingImageCount: images.filter(isLoadingImage).length, isClipped: container !== undefined && getOverflow(container) > 1 };
}

export function restoreExpandedPage() {
  for (const undo of undoSteps.splice(0).toReversed()) undo();
}

/** The elements of the document and of its open shadow roots. */
function listElements() {
  /** @type {Element[]} */
  const elements = [];
  /** @type {(Document | ShadowRoot)[]} */
  const roots = [document];
  for (const root of roots) {
    for (let walker = createElementWalker(root), el; (el = /** @type {Element | null} */ (walker.nextNode())); ) {
      elements.push(el);
      const shadowRoot = dom.openRoot(el);
      if (shadowRoot) roots.push(shadowRoot);
    }
  }
  return elements;
}

/** @param {Element} el @returns {el is HTMLImageElement} */
function isLoadingImage(el) {
  return el instanceof HTMLImageElement && !el.complete && dom.rendered(el);
}

/** The largest element that scrolls vertically, if it scrolls further than the document. @param {Element[]} elements */
function findMainScrollContainer(elements) {
  const root = document.scrollingElement ?? dom.documentElement(document);
  const getArea = (/** @type {Element} */ el) => dom.clientWidth(el) * dom.clientHeight(el);
  const minOverflow = Math.max(1, getOverflow(root));
  return elements
    .filter((el) => el !== root && /auto|scroll/.test(getComputedStyle(el).overflowY) && getOverflow(el) > minOverflow && !dom.matches(el, "textarea,select"))
    .filter((el) => getArea(el) >= minContainerAreaRatio * innerWidth * innerHeight)
    .toSorted((a, b) => getArea(b) - getArea(a))
    .at(0);
}

/** @param {Element} el */
function getOverflow(el) {
  return dom.scrollHeight(el) - dom.clientHeight(el);
}

/** Makes scroller and its ancestors taller by its overflow. @param {Element} scroller */
function expandContainer(scroller) {
  const [overflow, top] = [getOverflow(scroller), dom.scrollTop(scroller)];
  undoSteps.push(() => scroller.scrollTo({ top, behavior: "instant" }));
  const heights = new Map([scroller, ...getFlatTreeAncestors(scroller)].map((el) => [el, parseFloat(getComputedStyle(el).height) + overflow]));
  // A root with only positioned content has no height of its own.
  const root = dom.documentElement(document);
  heights.set(root, Math.max(heights.get(root) ?? 0, innerHeight + overflow));
  for (const [el, height] of heights) if (height) overrideStyle(el, { height: `${height}px`, minHeight: `${height}px` });
}

/** @param {Element} el @param {Keyframe} style */
function overrideStyle(el, style) {
  const animation = Element.prototype.animate.call(el, [style, style], { fill: "forwards" });
  animation.persist();
  undoSteps.push(() => animation.cancel());
}
