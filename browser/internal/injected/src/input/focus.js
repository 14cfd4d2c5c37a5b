// Reads and moves the focus.

import { waitForFrame, waitForTimeout } from "../activity/scheduling.js";
import { trackActivity } from "../activity/settle.js";
import { dom } from "../dom/accessors.js";
import { getElementId, resolveElementId } from "../dom/ids.js";
import { canHostShadowRoot, createScanResult, getFocusedElement, getShadowRoot, hasDocument } from "../dom/shadow.js";
import { getFlatTreeAncestors } from "../dom/traversal.js";
import { isEditor } from "../fields/fields.js";
import { isSensitive } from "../fields/sensitive.js";
import { interceptKeys } from "./tracking.js";
import { isInputProxy, isTextControl } from "./widget.js";
/** @import { ScanResult } from "../dom/shadow.js" */

/** @param {Element} el */
export function containsFocus(el) {
  const focused = getFocusedElement();
  return focused !== null && (focused === el || getFlatTreeAncestors(focused).includes(el));
}

/**
 * Describes the focused element. Go descends into it if it is a frame or a closed shadow host.
 * @returns {ScanResult}
 */
export function describeFocus() {
  const el = getFocusedElement();
  if (!el) return "{}";
  const hosts = canHostShadowRoot(dom.tag(el)) && !getShadowRoot(el) ? [el] : [];
  return createScanResult(JSON.stringify({ id: getElementId(el), isFrame: hasDocument(el), sensitive: isSensitive(el) }), hosts);
}

/** Resolves after the timers that are due. A document with scripts disabled runs no timer. */
export function waitForPendingTimers() {
  return Promise.race([waitForTimeout(0), scheduler.postTask(() => {}, { priority: "background" })]);
}

/** Selects the whole content of a field. @param {Element} el */
function selectContent(el) {
  if (isTextControl(el)) el.select();
  else getSelection()?.selectAllChildren(el);
}

/**
 * Focuses an element, and selects its content or moves the caret to the end.
 * @param {{id: number, caret: "all" | "end" | ""}} request
 * @returns {Promise<string>} an actionability code, or ""
 */
export async function focusElement({ id, caret }) {
  const el = resolveElementId(id);
  if (!(el instanceof HTMLElement || el instanceof SVGElement)) return "detached";
  const hadFocus = containsFocus(el) && document.hasFocus();
  // A mask may move the caret in a timer, so the selection is made again as the input arrives.
  interceptKeys(el, caret === "all" && isTextControl(el) && !isInputProxy(el) ? () => el.select() : undefined);
  if (!hadFocus) {
    el.focus();
    // A timer may move the focus to another frame, where no interceptor would stop the input.
    if (window !== top || frames.length > 0) await waitForPendingTimers();
  }
  if (!containsFocus(el)) return dom.isConnected(el) ? "notFocusable" : "detached";
  if ((caret === "all" || (caret === "end" && !hadFocus)) && !isInputProxy(el)) {
    if (!isTextControl(el)) await waitForFrame(); // An editor restores its own selection on focus.
    selectContent(el);
    if (caret === "end") getSelection()?.modify("move", "forward", "documentboundary");
    if (isEditor(el)) await waitForFrame();
  }
  // Chrome propagates focus to another renderer process asynchronously.
  if (!hadFocus && window !== top) await waitForFrame();
  return "";
}

/** Moves the focus to or from an element, with no input to follow. @param {{id: number, focused: boolean}} request */
export function setFocused({ id, focused }) {
  const el = resolveElementId(id);
  if (!(el instanceof HTMLElement)) return;
  trackActivity(el);
  if (!focused) el.blur();
  else el.focus();
}

/** Whether the focus is in an element. @param {number} id */
export function hasFocus(id) {
  const el = resolveElementId(id);
  return el !== null && containsFocus(el);
}
