// Tracks whether the input that Go dispatched reached its target. See interceptor.js.

import { allMutations } from "../activity/scheduling.js";
import { trackActivity } from "../activity/settle.js";
import { createWordSet, dom } from "../dom/accessors.js";
import { resolveElementId } from "../dom/ids.js";
import { getFlatTreeAncestors } from "../dom/traversal.js";
import { shared } from "../shared.js";
import { containsFocus } from "./focus.js";
import { classifyHit, getClickTargets, getElementAtPoint, isDisabled } from "./hit-target.js";

export const clickEventTypes = createWordSet("pointerdown mousedown pointerup mouseup click auxclick dblclick contextmenu");

/** @type {{outcome: "received" | "intercepted" | "movedDuringClick" | "movedAfterPress" | "notReceived", drag: Event | null}} */
export let inputState = { outcome: "notReceived", drag: null };

/** Allows the next pointer press only if it hits el. @param {Element} el @param {string} action */
export function interceptPointer(el, action) {
  const state = startInputTracking(el);
  if (action === "dragStart") {
    // Dragging a selection would copy a field's value to the drop target.
    if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
    getSelection()?.removeAllRanges();
  }
  let connectedAfterPress = false;
  let released = false;
  const press = observePress(el);
  addEventListener("mousedown", () => (connectedAfterPress = dom.isConnected(el)), { once: true });
  shared.setInputFilter((event) => {
    if (event.type === "dragstart") state.drag = event;
    if (!(event instanceof MouseEvent)) return event.type !== "paste";
    if (event.type === (action === "hover" ? "pointermove" : "pointerdown") && state.outcome === "notReceived") {
      state.outcome = eventHitsElement(el, event) && !(action === "press" && isDisabled(el)) ? "received" : "intercepted";
      if (action === "press" && state.outcome === "received") press.start();
    } else if (event.type === "pointerup" && action === "press" && !released) {
      released = true;
      press.stop();
      if (state.outcome === "received" && connectedAfterPress && movedDuringClick(el, event)) state.outcome = press.hasEffect ? "movedAfterPress" : "movedDuringClick";
    }
    return state.outcome === "received" || !clickEventTypes.has(event.type);
  });
}

/**
 * Detects whether the page's own listeners for a press change anything outside el, in which case the press must not be repeated.
 * @param {Element} el
 */
function observePress(el) {
  const listeners = new AbortController();
  const observer = new MutationObserver((records) => {
    press.hasEffect ||= records.some(({ type, target }) => type !== "attributes" && !Node.prototype.contains.call(el, target));
  });
  const press = {
    hasEffect: false,
    start() {
      observer.observe(document, allMutations);
      addEventListener("mousedown", press.stop, { signal: listeners.signal });
      addEventListener("blur", press.stop, { capture: true, signal: listeners.signal });
    },
    stop() {
      observer.disconnect();
      listeners.abort();
    },
  };
  return press;
}

/** Reuses Chrome's hit test where possible, because each is slow on a large page. @param {Element} el @param {MouseEvent} event */
function eventHitsElement(el, event) {
  if (event.composedPath().includes(el)) return true;
  const hit = getElementAtPoint(event.clientX, event.clientY);
  return hit !== null && classifyHit(hit, el) !== "";
}

/** Whether el moved or was replaced between press and release, which suppresses the click. @param {Element} el @param {MouseEvent} release */
function movedDuringClick(el, release) {
  const { clientX: x, clientY: y } = release;
  const hit = eventHitsElement(el, release) ? null : getElementAtPoint(x, y);
  if (!hit) return false;
  if (!dom.isConnected(el)) return [...getFlatTreeAncestors(hit), hit].some((replacement) => dom.tag(replacement) === dom.tag(el) && replacement.textContent === el.textContent);
  const boxes = getClickTargets(el).map(dom.box);
  return boxes.length > 0 && !boxes.some((box) => x >= box.left && x <= box.right && y >= box.top && y <= box.bottom);
}

/**
 * Allows the next key or text input only if el still has the focus.
 * @param {Element} el @param {() => void} [beforeFirstInput]
 */
export function interceptKeys(el, beforeFirstInput) {
  const state = startInputTracking(el);
  shared.setInputFilter((event) => {
    if (event.type !== "keydown" && event.type !== "beforeinput") return true;
    if (state.outcome !== "notReceived") return state.outcome === "received";
    const isFocused = containsFocus(el);
    if (isFocused) beforeFirstInput?.();
    // The unidentified key that precedes inserted text carries no input itself.
    if (!(event instanceof KeyboardEvent && event.key === "Unidentified")) state.outcome = isFocused ? "received" : "intercepted";
    return isFocused;
  });
}

/** @param {Element} el */
function startInputTracking(el) {
  trackActivity(el);
  inputState = { outcome: "notReceived", drag: null };
  return inputState;
}

export function getInputOutcome() {
  return inputState.outcome;
}

/** Disables interception, and returns the outcome of the input. */
export function finishInputTracking() {
  shared.setInputFilter(null);
  return getInputOutcome();
}

/** Whether an HTML drag has started, or the drop target has accepted it. */
export function isDragActive() {
  return inputState.drag !== null && inputState.drag.defaultPrevented === (inputState.drag.type === "dragover");
}

/** Tracks whether the element accepts the drag, and prevents Chrome from navigating to an unhandled drop. @param {number} id */
export function interceptDrop(id) {
  const el = resolveElementId(id);
  if (!el) return;
  const state = startInputTracking(el);
  shared.setInputFilter((event) => {
    if (event.type !== "dragover" || !(event instanceof MouseEvent)) return true;
    const hit = getElementAtPoint(event.clientX, event.clientY);
    // Files must hit the named element. For other drags, a sortable list may put a placeholder under the pointer.
    const hasFiles = event instanceof DragEvent && event.dataTransfer?.types.includes("Files");
    state.drag = !hasFiles || (hit && classifyHit(hit, el)) ? event : null;
    return true;
  });
  addEventListener("drop", (event) => event.preventDefault(), { once: true });
}
