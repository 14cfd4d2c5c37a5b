// Scrolls the page or an element's scroll container.

import { waitForFrame } from "../activity/scheduling.js";
import { dom } from "../dom/accessors.js";
import { resolveElementId } from "../dom/ids.js";
import { getFlatTreeAncestors, walkTree } from "../dom/traversal.js";
import { getClickTargets, hasVisibleBox, scrollElementIntoView } from "./hit-target.js";

/** @param {Element} el @param {boolean} horizontal */
function canScroll(el, horizontal) {
  const overflowSize = horizontal ? el.scrollWidth - el.clientWidth : el.scrollHeight - el.clientHeight;
  if (overflowSize <= 1) return false;
  const property = horizontal ? "overflowX" : "overflowY";
  if (el !== document.scrollingElement) return /auto|scroll/.test(getComputedStyle(el)[property]);
  // The viewport takes its overflow from the root or, if that is visible, from the body.
  const viewportOverflow = [dom.documentElement(document), document.body].map((root) => root && getComputedStyle(root)[property]).find((value) => value !== "visible");
  return viewportOverflow !== "hidden" && viewportOverflow !== "clip";
}

/** Returns the page's scrolling element or, if that cannot scroll, the largest scroll container. @param {boolean} horizontal */
function findMainScroller(horizontal) {
  const page = document.scrollingElement ?? dom.documentElement(document);
  const modal = [...dom.all(document, ":modal,[aria-modal=true]")].findLast(hasVisibleBox);
  if (!modal && canScroll(page, horizontal)) return page;
  let largest = page;
  let maxArea = 0;
  walkTree(modal ?? page, true, {
    enter(el) {
      const area = el !== page && canScroll(el, horizontal) ? el.clientWidth * el.clientHeight : 0;
      if (area > maxArea) [largest, maxArea] = [el, area];
      return true;
    },
    text() {},
    leave() {},
  });
  return largest;
}

/**
 * Scrolls by 90% of the container, to an end, or, with no direction, until the element is in view.
 * @param {{id: number, direction: string}} request
 * @returns {Promise<{actionability?: string, offset?: number, maxOffset?: number}>}
 */
export async function scrollContainer({ id, direction }) {
  const el = id ? resolveElementId(id) : null;
  if (id && !el) return { actionability: "detached" };
  const horizontal = direction === "left" || direction === "right";
  if (el && !direction) {
    const [target] = getClickTargets(el);
    if (!target) return { actionability: "hidden" };
    await scrollElementIntoView(target, "center");
  }
  const container = el && [...getFlatTreeAncestors(el), el].findLast((ancestor) => canScroll(ancestor, horizontal));
  const scroller = container ?? findMainScroller(horizontal);
  const step = 0.9 * (horizontal ? scroller.clientWidth : scroller.clientHeight);
  const distance = { down: step, right: step, up: -step, left: -step, bottom: scroller.scrollHeight, top: -scroller.scrollHeight }[direction];
  if (distance) scroller.scrollBy({ [horizontal ? "left" : "top"]: distance, behavior: "instant" });
  await waitForFrame();
  if (horizontal) return { offset: Math.abs(scroller.scrollLeft), maxOffset: scroller.scrollWidth - scroller.clientWidth };
  return { offset: Math.abs(scroller.scrollTop), maxOffset: scroller.scrollHeight - scroller.clientHeight };
}
