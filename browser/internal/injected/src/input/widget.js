// Recognizes widgets whose focusable element is not the box that the user sees.

import { dom } from "../dom/accessors.js";
import { getFlatTreeAncestors } from "../dom/traversal.js";
import { canDisplayText, isHiddenInput } from "../fields/editors.js";
import { isEditor } from "../fields/fields.js";

/** @param {Element} el @returns {el is HTMLInputElement | HTMLTextAreaElement} */
export function isTextControl(el) {
  return el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement;
}

/** Whether el only receives input for an editor or terminal that draws its content in other elements. @param {Element} el */
export function isInputProxy(el) {
  return Boolean(Reflect.get(el, "editContext")) || (el instanceof HTMLTextAreaElement && isHiddenInput(el));
}

/** Whether el belongs to an editor that may indent or complete typed text, and may render only some of its lines. @param {Element} el */
export function isCodeEditor(el) {
  if (isInputProxy(el)) return true;
  if (!isEditor(el)) return false;
  const { fontFamily, whiteSpace } = getComputedStyle(el);
  return whiteSpace === "pre" || /mono/i.test(fontFamily);
}

/** Returns the visible box of an input proxy or of a combobox input that is sized to its text, or undefined. @param {Element} el */
export function getWidgetBox(el) {
  const isCollapsedCombobox = dom.matches(el, "input[role=combobox]") && dom.rendered(el) && !canDisplayText(el);
  return isCollapsedCombobox || isInputProxy(el) ? getFlatTreeAncestors(el).findLast(canDisplayText) : undefined;
}

/** Returns the descendants of el that match selector. @param {Element} el @param {string} selector */
export function queryDescendants(el, selector) {
  return [...Element.prototype.querySelectorAll.call(el, selector)];
}

/** @param {Element} el */
export function getTextContent(el) {
  return dom.text(el) ?? "";
}

/** @param {Element} el */
export function getRenderedText(el) {
  return el instanceof HTMLElement ? String(el.innerText) : getTextContent(el);
}

/** Returns the text that an editor currently renders. @param {Element} el */
export function getWidgetText(el) {
  return getRenderedText(getWidgetBox(el) ?? el);
}
