// Exchanges text with a code editor through clipboard events, which it neither indents nor completes.
// The events carry their own data, so the system clipboard is not involved.

import { resolveElementId } from "../dom/ids.js";
import { getFieldValue, isEditor } from "../fields/fields.js";
import { containsFocus } from "./focus.js";
import { inputState } from "./tracking.js";
import { createValueCheck, getEditedValue, matchesText } from "./value.js";
/** @import { FillRequest, ValueCheck } from "./value.js" */

/** Returns whether the page handled the event. @param {Element} el @param {string} type @param {DataTransfer} clipboardData */
function dispatchClipboardEvent(el, type, clipboardData) {
  return !el.dispatchEvent(new ClipboardEvent(type, { clipboardData, bubbles: true, cancelable: true, composed: true }));
}

/**
 * Replaces the editor's selection with text.
 * @param {{id: number, text: string}} request
 * @returns {"handled" | "unhandled" | "notFocused"}
 */
export function pasteText({ id, text }) {
  const el = resolveElementId(id);
  if (!el || !containsFocus(el)) return "notFocused";
  inputState.outcome = "received";
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  return dispatchClipboardEvent(el, "paste", clipboardData) ? "handled" : "unhandled";
}

/** Checks that the editor's selection, which must be its whole document, is text. @param {FillRequest} request @returns {ValueCheck} */
export function checkEditorSelection({ id, text, access }) {
  const el = resolveElementId(id);
  if (!el) return { matches: true };
  const clipboardData = new DataTransfer();
  dispatchClipboardEvent(el, "copy", clipboardData);
  // An editor that leaves copying to the browser puts its selection in its textarea or EditContext.
  const copiedText = clipboardData.types.includes("text/plain") ? clipboardData.getData("text/plain") : (Reflect.get(el, "editContext")?.text ?? getFieldValue(el));
  const [expected, actual] = [text, copiedText].map((content) => content.replace(/\r\n?/g, "\n").replaceAll("\u00a0", " ").replace(/\n+$/, ""));
  return createValueCheck(el, access, expected === actual || (isEditor(el) && matchesText(el, text, getEditedValue(el))), actual);
}
