// Hides what a person types during a takeover. Go does the matching, so no text is sent to a page that lacks it.

import { dom } from "../dom/accessors.js";
import { resolveElementId } from "../dom/ids.js";
import { listTrees } from "../dom/shadow.js";
import { shared } from "../shared.js";
import { fieldSelector, getEnclosingField, getFieldValue, isField } from "./fields.js";
import { isSensitive } from "./sensitive.js";

/** Describes the field that contains an element. @param {{id: number, markSensitive: boolean}} request */
export function readEditedField({ id, markSensitive }) {
  const el = resolveElementId(id);
  const field = el && getEnclosingField(el);
  if (!field) return { exists: false };
  if (markSensitive) shared.passwordFields.add(field);
  return { exists: true, sensitive: isSensitive(field), value: getFieldValue(field).toWellFormed() };
}

/** Returns the text that a capture of this document can show: all but the values of sensitive fields. */
export function readUnmaskedText() {
  return listTrees().roots.flatMap((root) => {
    const rendered = [...dom.all(root, root instanceof ShadowRoot ? "*" : ":root")].filter((el) => el.parentNode === root);
    const fields = [...dom.all(root, fieldSelector)].filter((el) => isField(el) && dom.rendered(el) && !isSensitive(el));
    const bareText = root instanceof ShadowRoot ? [...root.childNodes].filter((node) => node instanceof Text).map((node) => node.data) : [];
    return [...rendered.map((el) => (el instanceof HTMLElement ? el.innerText : dom.text(el))), ...bareText, ...fields.map(getFieldValue)];
  }).join("\n").toWellFormed();
}
