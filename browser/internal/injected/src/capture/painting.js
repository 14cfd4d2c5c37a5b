// Chrome paints a cross-origin frame only while it is in the viewport, and a capture does not wait for that.

import { waitForTimeout } from "../activity/scheduling.js";
import { dom } from "../dom/accessors.js";
import { badgeOverlay } from "./badges.js";
import { hasMaskedValue } from "./masking.js";

/**
 * Waits until the current state is painted. A hidden document is never painted, hence the timeout.
 * @returns {Promise<boolean>} false if a stale frame may still show a masked value
 */
export async function waitForPaint() {
  if (innerWidth * innerHeight === 0) return true;
  // The timeout has two halves, so that one long task cannot consume all of it.
  const waitHalfTimeout = () => waitForTimeout(hasMaskedValue ? 1000 : 200);
  // Rendering is pipelined: one frame is submitted while the next is produced.
  for (let frames = 0; frames < 3; frames++) {
    if ((await Promise.race([new Promise(requestAnimationFrame), waitHalfTimeout().then(waitHalfTimeout)])) === undefined) return !hasMaskedValue;
  }
  return true;
}

/** @type {{left: number, top: number, animations: Animation[]} | null} */
let translation = null;

/**
 * Translates a page point to the viewport origin. Unlike scrolling, this also moves fixed headers.
 * @param {{x: number, y: number}} point
 */
export function translatePage({ x, y }) {
  translation ??= { left: scrollX, top: scrollY, animations: [] };
  scrollTo({ left: 0, top: 0, behavior: "instant" });
  for (const el of [dom.documentElement(document), badgeOverlay]) {
    if (el) translation.animations.push(Element.prototype.animate.call(el, { transform: `translate(${-x}px, ${-y}px)` }, { fill: "forwards" }));
  }
}

export function restorePagePosition() {
  for (const animation of translation?.animations ?? []) animation.cancel();
  if (translation) scrollTo({ left: translation.left, top: translation.top, behavior: "instant" });
  translation = null;
}
