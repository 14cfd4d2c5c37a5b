// Sets the values of form controls.

import { dom } from "../dom/accessors.js";
import { resolveElementId } from "../dom/ids.js";
import { canReadValue, getFieldValue, isEditor } from "../fields/fields.js";
import { shared } from "../shared.js";
import { readCalendar } from "./calendar.js";
import { pickerInputExamples } from "./controls.js";
import { containsFocus, focusElement } from "./focus.js";
import { fillsAllSegments, getSegments, segmentState } from "./segments.js";
import { finishInputTracking, inputState } from "./tracking.js";
import { createValueCheck, getEditedValue, matchesText } from "./value.js";
import { isTextControl } from "./widget.js";
/** @import { FillRequest, ValueCheck } from "./value.js" */

const datePattern = /^\d{1,4}[-./]\d{1,2}[-./]\d{1,4}\b/;

/** Returns the reason why the field rejects text, or "". The reason never includes text. @param {{id: number, text: string}} request */
export function validateText({ id, text }) {
  const el = resolveElementId(id);
  if (!el || !isTextControl(el) || text === "") return "";
  if (el instanceof HTMLInputElement && (el.type === "number" || Object.hasOwn(pickerInputExamples, el.type))) {
    const probe = document.createElement("input");
    Object.assign(probe, { type: el.type, min: el.min, max: el.max, step: el.step, defaultValue: el.defaultValue, value: text });
    if (el.type === "range") return Number(probe.value) === Number(text) ? "" : `takes a number from ${el.min || 0} to ${el.max || 100}, in steps of ${el.step || 1}`;
    const isValid = el.type === "color" ? probe.value === text.toLowerCase() : probe.value !== "";
    return isValid ? "" : `takes a ${el.type} such as ${pickerInputExamples[el.type] ?? "12.5"}`;
  }
  if (el instanceof HTMLInputElement && /[\r\n]/.test(text)) return "takes one line, and the text has a line break";
  const length = text.replaceAll("\r\n", "\n").length;
  if (fillsAllSegments(getSegments(el), text)) return "";
  return el.maxLength >= 0 && length > el.maxLength ? `takes at most ${el.maxLength} characters, and the text has ${length}` : "";
}

/**
 * Returns the maxlength that text would exceed, or 0. Segments forward the remainder, so they are exempt.
 * @param {FillRequest} request
 */
export function getExceededMaxLength({ id, text, access }) {
  const el = resolveElementId(id);
  if (!el || !isTextControl(el) || el.maxLength <= 1 || fillsAllSegments(getSegments(el), text)) return 0;
  const selectedLength = containsFocus(el) ? (el.selectionEnd ?? 0) - (el.selectionStart ?? 0) : 0;
  const retainedLength = canReadValue(el, access) ? el.value.length - selectedLength : 0;
  return retainedLength + text.length > el.maxLength ? el.maxLength : 0;
}

/** The value that the field had before the current fill, whether deleting it had an effect, and the size of the document. */
let fillState = { previousValue: "", wasCleared: false, elementCount: 0 };

/**
 * Focuses a field and selects its content, and returns how to enter the text.
 * @param {FillRequest} request
 * @returns {Promise<{actionability: string, segmented?: boolean, skipsSeparators?: boolean, masked?: boolean, needsClearing?: boolean}>}
 */
export async function beginFill({ id, text, access }) {
  const el = resolveElementId(id);
  if (!el) return { actionability: "detached" };
  const actionability = await focusElement({ id, caret: "all" });
  const segments = text.length > 1 && text.length <= 32 ? getSegments(el) : [];
  Object.assign(segmentState, { segments, index: 0, characterCount: 0 });
  fillState = { previousValue: getEditedValue(el), wasCleared: false, elementCount: countElements() };
  const hasMaskAttribute = dom.attributeNames(el).some((name) => /^data-(input)?mask/.test(name));
  return {
    actionability,
    segmented: segments.length > 0,
    skipsSeparators: segments.length > 0 && (fillsAllSegments(segments, text) || (segments.length >= 4 && segments.length === text.replace(/[ -]/g, "").length)),
    masked: el instanceof HTMLInputElement && el.type !== "password" && (hasMaskAttribute || (/__/.test(el.value) && canReadValue(el, access))),
    needsClearing: fillState.previousValue !== "" && !canReadValue(el, access),
  };
}

/** Records whether deleting the content of the field had an effect. @param {number} id */
export function recordClearing(id) {
  const el = resolveElementId(id);
  fillState.wasCleared = el !== null && getEditedValue(el) !== fillState.previousValue;
}

/**
 * Inserts a secret, or its next character into the focused segment. Text sent through CDP input goes
 * to whichever frame has the focus on arrival, whereas execCommand cannot leave this document.
 * @param {{id: number, text: string}} request
 */
export function insertSecret({ id, text }) {
  const el = segmentState.segments[segmentState.index] ?? resolveElementId(id);
  if (!el || !containsFocus(el)) {
    if (inputState.outcome === "notReceived") inputState.outcome = "intercepted";
    return;
  }
  shared.passwordFields.add(el);
  if (inputState.outcome === "notReceived" && isTextControl(el)) el.select();
  inputState.outcome = "received";
  Document.prototype.execCommand.call(document, "insertText", false, text);
}

/** Sets a date, colour or range as its picker would. @param {{id: number, text: string}} request */
export function setPickerValue({ id, text }) {
  const el = resolveElementId(id);
  if (!(el instanceof HTMLInputElement)) return;
  inputState.outcome = "received";
  el.value = text;
  dispatchChangeEvents(el);
}

/** @param {Element} el */
export function dispatchChangeEvents(el) {
  el.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  el.dispatchEvent(new Event("change", { bubbles: true }));
}

/**
 * Stops tracking a fill, and returns its outcome and whether the field has the text.
 * @param {FillRequest} request
 * @returns {ValueCheck & {outcome: string, blur: string, restoresFocus: boolean}}
 */
export function finishFill(request) {
  const el = resolveElementId(request.id);
  // An editor that has split the text into paragraphs may leave the caret inside it.
  if (el && isEditor(el) && request.text.includes("\n") && containsFocus(el)) getSelection()?.modify("move", "forward", "documentboundary");
  const blur = el ? getBlurNeed(el, request.text) : "";
  // The focus would open a calendar again, over the fields that follow.
  const restoresFocus = !(datePattern.test(request.text) && readCalendar({ id: request.id, day: 1 }));
  return { outcome: finishInputTracking(), blur, restoresFocus, ...checkFilledValue(request) };
}

/** @param {FillRequest} request @returns {ValueCheck} */
export function checkFilledValue({ id, text, access }) {
  const el = resolveElementId(id);
  if (!el) return { matches: true }; // The page has taken the text and removed the field.
  const value = segmentState.index > 0 ? segmentState.segments.map(getFieldValue).join("") : getEditedValue(el);
  // Comparing text with a value that was already there would let the caller guess it.
  if (value === fillState.previousValue && value !== "" && !canReadValue(el, access)) return { matches: fillState.wasCleared };
  return createValueCheck(el, access, matchesText(el, segmentState.index > 0 ? text.replace(/[ -]/g, "") : text, value), value);
}

function countElements() {
  return Document.prototype.getElementsByTagName.call(document, "*").length;
}

/**
 * Returns whether el may parse, clamp or revert its text when it loses the focus. Other fields are not blurred, which would close their suggestions.
 * @param {Element} el @param {string} text
 * @returns {"required" | "ifListening" | ""}
 */
function getBlurNeed(el, text) {
  if (!isTextControl(el) || !containsFocus(el) || Object.hasOwn(pickerInputExamples, el.type)) return "";
  if (dom.matches(el, "[role=gridcell] *")) return ""; // A cell's editor would close.
  if (el instanceof HTMLInputElement && datePattern.test(text)) return "required";
  if (dom.matches(el, "[role=combobox],[aria-autocomplete=list],[list]")) return "";
  if (el instanceof HTMLInputElement && (el.value !== text || dom.matches(el, "[type=number i],[role=spinbutton],[inputmode=decimal]"))) return "required";
  return countElements() > fillState.elementCount ? "" : "ifListening";
}
