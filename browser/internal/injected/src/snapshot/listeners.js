// The elements that have input listeners of their own. A script cannot see listeners, so Go supplies them.

import { dom } from "../dom/accessors.js";
import { getElementId, resolveElementId } from "../dom/ids.js";
import { invalidateEnclosingRanges } from "./range-cache.js";

/** Maps each element to whether it has a pointer listener, and not only a key listener. @type {WeakMap<Element, boolean>} */
const listenerTargets = new WeakMap();

/**
 * Records the changes since the last call, and returns the id of each of nodes, or 0 if it is not an element of this document.
 * @param {{removedIds: number[], hasPointerListener: boolean[]}} request @param {...unknown} nodes
 */
export function updateListenerTargets({ removedIds, hasPointerListener }, ...nodes) {
  for (const el of removedIds.map(resolveElementId)) {
    if (el) listenerTargets.delete(el);
    invalidateEnclosingRanges(el);
  }
  return nodes.map((node, i) => {
    if (!(node instanceof Element) || dom.ownerDocument(node) !== document) return 0;
    listenerTargets.set(node, hasPointerListener[i]);
    invalidateEnclosingRanges(node);
    return getElementId(node);
  });
}

/** Whether el has a pointer listener, or a key listener and can take the focus. @param {Element} el */
export function hasInputListener(el) {
  const hasPointerListener = listenerTargets.get(el);
  return hasPointerListener !== undefined && (hasPointerListener || dom.attribute(el, "tabindex") !== null);
}
