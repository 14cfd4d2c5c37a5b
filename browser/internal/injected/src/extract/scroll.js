// Scrolls through a list, and locates its items so that Go can recognize them after a scroll.

import { dom } from "../dom/accessors.js";

/** @typedef {{elementId: number, top: number, left: number}} ItemLocation */

/** Consecutive viewports overlap, so that no row of a virtual list is skipped. */
const stepFraction = 0.8;

/** @type {WeakMap<Element, number>} */
const elementIds = new WeakMap();
let lastElementId = 0;

/** Returns the scrollable ancestors of el, innermost first, and then the viewport's scrolling element. @param {Element | undefined} el */
function listScrollContainers(el) {
  const viewport = document.scrollingElement ?? dom.documentElement(document);
  const containers = [];
  for (let node = el ? /** @type {Node | null} */ (dom.parent(el)) : null; node; node = node instanceof ShadowRoot ? node.host : dom.parent(node)) {
    if (node instanceof Element && node !== viewport && dom.scrollHeight(node) > dom.clientHeight(node) + 1 && /auto|scroll/.test(getComputedStyle(node).overflowY)) containers.push(node);
  }
  return [...containers, viewport];
}

/** Scrolls the innermost container of item that has not reached its end by one step. @param {Element | undefined} item */
export function scrollByStep(item) {
  const containers = listScrollContainers(item);
  const height = containers.reduce((sum, container) => sum + dom.scrollHeight(container), 0);
  for (const container of containers) {
    const top = dom.scrollTop(container);
    container.scrollBy({ top: Math.ceil(stepFraction * Math.min(dom.clientHeight(container), innerHeight)), behavior: "instant" });
    if (dom.scrollTop(container) === top) continue;
    if (container !== containers.at(-1)) container.scrollIntoView({ block: "nearest", behavior: "instant" });
    return { hasMoved: true, isAtEnd: dom.scrollTop(container) + dom.clientHeight(container) >= dom.scrollHeight(container) - 1, height };
  }
  return { hasMoved: false, isAtEnd: true, height };
}

/** Returns the items with their locations, in visual order if the list recycles its elements out of document order. @param {Element[]} items */
export function locateItems(items) {
  const scrolledDistance = listScrollContainers(items.at(-1)).reduce((sum, container) => sum + dom.scrollTop(container), 0);
  const located = items.map((el) => {
    if (!elementIds.has(el)) elementIds.set(el, ++lastElementId);
    const { top, left, height } = dom.box(el);
    // An item without a box has no position that could identify it.
    const elementId = /** @type {number} */ (elementIds.get(el));
    return { el, hasBox: height > 0, location: { elementId, top: Math.round(top + scrolledDistance), left: height > 0 ? Math.round(left) : -elementId } };
  });
  const isOneColumn = located.every(({ location }) => location.left === located[0].location.left);
  const isPositioned = located.every(({ el, hasBox }) => hasBox && getComputedStyle(el).position === "absolute");
  return isOneColumn || isPositioned ? located.toSorted((a, b) => a.location.top - b.location.top || a.location.left - b.location.left) : located;
}
