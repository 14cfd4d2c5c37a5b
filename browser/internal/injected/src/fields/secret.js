// Gives Go what it needs to keep a secret whole. Go does the matching, so no secret is sent to a page that lacks it.

import { dom } from "../dom/accessors.js";
import { resolveElementId } from "../dom/ids.js";
import { getEnclosingField, getFieldValue } from "./fields.js";
import { isDeclaredSensitive } from "./sensitive.js";

/**
 * Returns the texts that input to an element could edit or copy, and whether it is fit to receive a secret.
 * @param {number} id
 */
export function readSecretContext(id) {
  const el = resolveElementId(id);
  const field = el && getEnclosingField(el);
  const selection = getSelection();
  const selected = selection?.type === "Range" ? selection.getRangeAt(0).commonAncestorContainer : null;
  return {
    fieldValue: field ? getFieldValue(field).toWellFormed() : "",
    text: el && el !== document.body ? (dom.text(el) ?? "").toWellFormed() : "",
    selectionContext: selected?.textContent?.toWellFormed() ?? "",
    credentialField: Boolean(field && isDeclaredSensitive(field)),
    sandboxed: globalThis.origin === "null",
  };
}

/** Selects the whole value of the field that contains an element, so that an edit replaces all of it. @param {number} id */
export function selectFieldValue(id) {
  const el = resolveElementId(id);
  const field = el && getEnclosingField(el);
  if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) field.select();
  else if (field) getSelection()?.selectAllChildren(field);
}
