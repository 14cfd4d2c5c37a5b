// Form fields: which elements have a value, and the access that reading it requires.

import { createWordSet, dom } from "../dom/accessors.js";
import { resolveElementId } from "../dom/ids.js";
import { getFlatTreeAncestors } from "../dom/traversal.js";
import { getEditor, getEditorText, isEditorView } from "./editors.js";
import { isSensitive } from "./sensitive.js";

/** The kinds of field value that a result may include. @typedef {{ordinary: boolean, sensitive: boolean}} ValueAccess */

const valuelessInputTypes = createWordSet("button submit reset image checkbox radio");
const valueRoles = createWordSet("textbox searchbox slider spinbutton");
/** Attributes that can equal a value by coincidence, where omitting them would reveal that value. */
export const structuralAttributes = createWordSet("type name id for class role placeholder autocomplete");
export const fieldSelector = "input,textarea,select,[contenteditable],[role=textbox],[role=searchbox],[role=slider],[role=spinbutton]";
/** Whether el has a user-editable value. @param {Element} el */
export function isField(el) {
  if (el instanceof HTMLInputElement) return !valuelessInputTypes.has(el.type);
  if (el instanceof HTMLTextAreaElement || el instanceof HTMLSelectElement) return true;
  return isEditor(el) || valueRoles.has(dom.attribute(el, "role") ?? "") || isEditorView(el);
}

/** A faster isField for callers that already have tag and attributes. @param {Element} el @param {string} tag @param {string[]} attributes */
export function isFieldByMarkup(el, tag, attributes) {
  const byTag = tag === "input" || tag === "textarea" || tag === "select" || tag === "body";
  if (byTag || attributes.includes("role") || attributes.includes("contenteditable")) return isField(el);
  return (tag === "div" || tag === "pre") && isEditorView(el);
}

/** Whether an element is the root of editable content. @param {Element} el */
export function isEditor(el) {
  if (dom.attribute(el, "contenteditable") !== null) return el instanceof HTMLElement && Boolean(el.isContentEditable);
  return el instanceof HTMLBodyElement && document.designMode === "on";
}

/** Returns el if it is a field, or else its outermost ancestor field. @param {Element} el */
export function getEnclosingField(el) {
  return isField(el) ? el : getFlatTreeAncestors(el).find(isField);
}

/** @param {Element} el @returns {string} */
export function getFieldValue(el) {
  if (el instanceof HTMLSelectElement) return Array.from(el.selectedOptions, (option) => option.label).join(", ");
  if (el instanceof HTMLInputElement && el.files) return Array.from(el.files, (file) => file.name).join(", ");
  if (el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement) return el.value;
  if (isEditorView(el)) return getEditorText(el);
  const text = el instanceof HTMLElement ? String(el.innerText).replace(/\n$/, "") : "";
  return dom.attribute(el, "aria-valuetext") ?? dom.attribute(el, "aria-valuenow") ?? text;
}

/** Returns the element that has the value of field: itself, or the view of its editor. @param {Element} field */
export function getValueElement(field) {
  const editor = getEditor(field);
  return editor?.hasValue && editor.input === field ? editor.view : field;
}

/** @param {Element} field */
export function isFilled(field) {
  return (field instanceof HTMLSelectElement ? field.value : getFieldValue(field)) !== "";
}

/** @param {Element} field @param {ValueAccess} access */
export function canReadValue(field, access) {
  return isSensitive(field) ? access.sensitive : access.ordinary;
}

/** Whether el renders the content of a code editor that access covers, which text therefore includes. @param {Element} el @param {ValueAccess} access */
export function isReadableEditorView(el, access) {
  return access.ordinary && isEditorView(el) && !isSensitive(el);
}

/**
 * Whether the attribute name reveals the value of field. Frameworks copy values to custom attributes.
 * @param {Element} field @param {string} name
 */
export function attributeRevealsValue(field, name) {
  if (/value(?!min|max)/i.test(name)) return true;
  if (structuralAttributes.has(name)) return false;
  const value = getFieldValue(field);
  const attribute = dom.attribute(field, name) ?? "";
  return value !== "" && (value.length < 4 ? attribute === value && name.startsWith("data-") : attribute.includes(value));
}

/**
 * Reads one field. If access is insufficient, status names the missing kind.
 * @param {{id: number, access: ValueAccess}} request
 * @returns {{status: "read" | "detached" | "notField" | "ordinary" | "sensitive", value?: string}}
 */
export function readValue({ id, access }) {
  const target = resolveElementId(id);
  if (!target) return { status: "detached" };
  const el = (target instanceof HTMLLabelElement && target.control) || target;
  if (el instanceof HTMLInputElement && (el.type === "checkbox" || el.type === "radio")) return { status: "read", value: String(el.checked) };
  const checked = dom.attribute(el, "aria-checked");
  if (checked !== null) return { status: "read", value: checked };
  const enclosingField = getEnclosingField(el);
  if (!enclosingField) return { status: "notField" };
  const field = getValueElement(enclosingField);
  if (!canReadValue(field, access)) return { status: isSensitive(field) ? "sensitive" : "ordinary" };
  return { status: "read", value: getFieldValue(field) };
}
