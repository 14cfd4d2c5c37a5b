// Triggers the content that a page loads only when it is scrolled into view.

import { dom } from "../dom/accessors.js";
import { intersectsViewport } from "./placeholders.js";
import { waitForFrame } from "./scheduling.js";

const maxScrollCount = 200;

/** Brings each element into the viewport for one frame, then restores the scroll positions. @param {Element[]} elements */
export async function revealElements(elements) {
  /** @type {Map<Element, ScrollToOptions>} */
  const positions = new Map();
  const remaining = new Set(elements);
  let scrollCount = 0;
  for (const el of remaining) {
    if (scrollCount++ === maxScrollCount) break;
    for (let ancestor = el.parentElement; ancestor && !positions.has(ancestor); ancestor = ancestor.parentElement) {
      positions.set(ancestor, { left: dom.scrollLeft(ancestor), top: dom.scrollTop(ancestor), behavior: "instant" });
    }
    Element.prototype.scrollIntoView.call(el, { behavior: "instant", block: "start" });
    await waitForFrame();
    // An element that a scroll container clips can be inside the viewport, so only a hit test shows that it was in view.
    for (const other of remaining) if (intersectsViewport(other) && isUnclipped(other)) remaining.delete(other);
  }
  for (const [container, position] of positions) container.scrollTo(position);
}

/** @param {Element} el */
function isUnclipped(el) {
  const { left, top, width, height } = dom.box(el);
  return document.elementsFromPoint(left + width / 2, top + height / 2).includes(el);
}
