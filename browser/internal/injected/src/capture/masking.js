// Finds the sensitive fields of a document, including hidden ones, and masks them for a capture.

import { dom } from "../dom/accessors.js";
import { getElementId } from "../dom/ids.js";
import { createScanResult, listTrees, maxExhaustiveHosts } from "../dom/shadow.js";
import { fieldSelector, isFilled } from "../fields/fields.js";
import { isSensitive } from "../fields/sensitive.js";
/** @import { ScanResult } from "../dom/shadow.js" */

/** Functions that restore the inline style of each masked field. @type {(() => void)[]} */
const styleRestorers = [];
/** Whether a masked field has a value. */
export let hasMaskedValue = false;
const maskStyle = Object.entries({
  transition: "none",
  appearance: "none",
  background: "#000",
  filter: "brightness(0)",
  overflow: "hidden",
  "print-color-adjust": "exact",
  "-webkit-text-fill-color": "transparent",
  "-webkit-text-security": "disc",
  "text-shadow": "none",
});

/**
 * Masking depends on this scan, so it reports every possible host of a closed shadow root.
 * Serializing many hosts is slow, so they are omitted until Go has detected a closed root and sets allHosts.
 * @param {{mask: boolean, allHosts: boolean}} request
 * @returns {ScanResult}
 */
export function scanSensitiveFields({ mask, allHosts }) {
  const { roots, hosts, frames } = listTrees();
  const fields = roots.flatMap((root) => [...dom.all(root, fieldSelector)]).filter(isSensitive);
  for (const field of mask ? fields : []) if (field instanceof HTMLElement) maskField(field);
  const filled = fields.filter(isFilled);
  if (mask) hasMaskedValue = filled.length > 0;
  const exposed = filled.some((field) => dom.rendered(field) && getComputedStyle(field).filter !== "brightness(0)");
  const skippedHosts = !allHosts && hosts.length > maxExhaustiveHosts && document.contentType === "text/html";
  return createScanResult(JSON.stringify({ filled: filled.length > 0, exposed, skippedHosts, frames: frames.map(getElementId) }), skippedHosts ? [] : hosts);
}

/** @param {HTMLElement} field */
function maskField(field) {
  const hadStyle = field.hasAttribute("style");
  const originalStyle = field.style.cssText;
  for (const [name, value] of maskStyle) field.style.setProperty(name, value, "important");
  styleRestorers.push(() => {
    field.style.cssText = originalStyle;
    // Reading the attribute synchronizes it with the style; otherwise it would reappear as an empty attribute.
    if (!hadStyle && field.getAttribute("style") !== null) field.removeAttribute("style");
  });
}

export function unmaskFields() {
  for (const restore of styleRestorers.splice(0).toReversed()) restore();
  hasMaskedValue = false;
}
