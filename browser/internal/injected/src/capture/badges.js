// Draws refs over their elements for a screenshot.

import { dom } from "../dom/accessors.js";
import { resolveElementId } from "../dom/ids.js";
import { overlaps } from "../visibility/bounds.js";
import { computeAncestorVisibility } from "../visibility/visibility.js";

/** @type {HTMLElement | null} */
export let badgeOverlay = null;

/** @param {{id: number, ref: string}[]} badges */
export function drawBadges(badges) {
  removeBadges();
  const layer = document.createElement("div");
  // A popover is in the top layer, above modal dialogs.
  layer.popover = "manual";
  layer.style.cssText = "all:initial!important;position:absolute!important;left:0!important;top:0!important;pointer-events:none!important";
  const root = layer.attachShadow({ mode: "closed" });
  for (const { id, ref } of badges) {
    const el = resolveElementId(id);
    const box = el && [...Element.prototype.getClientRects.call(el)].find(({ width }) => width > 0);
    if (!el || !box || isScrolledOut(el, box)) continue;
    const border = document.createElement("div");
    border.style.cssText = `position:absolute;box-sizing:border-box;border:1px solid #d00;
      left:${box.x + scrollX}px;top:${box.y + scrollY}px;width:${box.width}px;height:${box.height}px`;
    const badge = border.appendChild(document.createElement("div"));
    badge.style.cssText = `position:absolute;left:-1px;top:${box.y + scrollY < 12 ? 0 : -12}px;padding:0 2px;
      background:#d00;color:#fff;font:bold 11px/12px sans-serif`;
    badge.textContent = ref;
    root.append(border);
  }
  dom.documentElement(document).append(layer);
  layer.showPopover();
  badgeOverlay = layer;
}

/** Whether a scroll container has scrolled box out of view. @param {Element} el @param {DOMRect} box */
function isScrolledOut(el, box) {
  for (let ancestor = computeAncestorVisibility(el); ancestor; ancestor = ancestor.parent) if (ancestor.isScrollable && !overlaps(box, dom.box(ancestor.el))) return true;
  return false;
}

export function removeBadges() {
  badgeOverlay?.remove();
  badgeOverlay = null;
}
