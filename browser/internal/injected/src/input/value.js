// Reads a field back after fill or type.

import { dom } from "../dom/accessors.js";
import { resolveElementId } from "../dom/ids.js";
import { canReadValue, getFieldValue, isEditor, isField } from "../fields/fields.js";
import { isSensitive } from "../fields/sensitive.js";
import { isEquivalentValue, stripFormatting } from "./equivalence.js";
import { getSegments } from "./segments.js";
import { getRenderedText, getWidgetText, isCodeEditor, isTextControl, queryDescendants } from "./widget.js";
/** @import { ValueAccess } from "../fields/fields.js" */

/** @typedef {{id: number, text: string, access: ValueAccess}} FillRequest */
/** The result of a postcondition. actual is present only where the caller may read it. @typedef {{matches: boolean, actual?: string}} ValueCheck */

/** @param {Element} el @param {ValueAccess} access @param {boolean} matches @param {string} actual @returns {ValueCheck} */
export function createValueCheck(el, access, matches, actual) {
  return !matches && access.ordinary && !isSensitive(el) ? { matches, actual: actual.toWellFormed() } : { matches };
}

/** Returns the lines of rich text that are not blank. Editors differ in how they space paragraphs. @param {string} text */
function normalizeRichText(text) {
  return text.replace(/\p{Cf}/gu, "").replace(/[^\S\n]/g, " ").split("\n").map((line) => line.trimEnd()).filter(Boolean).join("\n");
}

/** Returns the value of el, without the placeholder of an empty editor. @param {Element} el */
export function getEditedValue(el) {
  const value = getFieldValue(el);
  if (!isEditor(el)) return value;
  return queryDescendants(el, "[contenteditable=false]").some((part) => getRenderedText(part).trim() === value.trim()) ? "" : value;
}

/** Whether value, the content of el, is text. @param {Element} el @param {string} text @param {string} value */
export function matchesText(el, text, value) {
  if (el instanceof HTMLTextAreaElement) return text.replace(/\r\n?/g, "\n").trimEnd() === value.trimEnd();
  if (!(el instanceof HTMLInputElement)) return normalizeRichText(text) === normalizeRichText(value);
  if (el.type === "password") return text === value;
  // A combobox may append a suggestion, which it selects.
  const hasInlineCompletion = text !== "" && el.selectionStart === text.length && el.selectionEnd === value.length;
  const isEmptyMask = text === "" && (value === el.placeholder || value.includes("__"));
  return isEmptyMask || isEquivalentValue(text, hasInlineCompletion ? value.slice(0, text.length) : value);
}

/** The field that is being typed into, and its text before and after the selection. */
let typingState = { id: 0, value: "", prefix: "", suffix: "", segments: /** @type {HTMLInputElement[]} */ ([]) };

/** @param {Element} el */
function getTypedValue(el) {
  return isCodeEditor(el) ? getWidgetText(el) : getEditedValue(el);
}

/**
 * Records the focused field before keys are typed into it.
 * @param {{id: number, afterLineBreak: boolean}} request
 */
export function beginTyping({ id, afterLineBreak }) {
  const el = resolveElementId(id);
  typingState = { id: 0, value: "", prefix: "", suffix: "", segments: [] };
  if (!el || !isField(el)) return;
  const value = getTypedValue(el);
  let [start, end] = [value.length, value.length];
  if (isTextControl(el) && !isCodeEditor(el)) [start, end] = [el.selectionStart ?? start, el.selectionEnd ?? end];
  if (el instanceof HTMLTextAreaElement && afterLineBreak) {
    // The next key replaces any indentation that the page has added.
    const lineStart = value.lastIndexOf("\n", start - 1) + 1;
    if (lineStart > 0 && lineStart < start && value.slice(lineStart, start).trim() === "") el.setSelectionRange((start = lineStart), end);
  }
  typingState = { id, value, prefix: value.slice(0, start), suffix: value.slice(end), segments: getSegments(el) };
}

/** Checks that the field of beginTyping has received text. @param {FillRequest} request @returns {ValueCheck} */
export function checkTypedText({ id, text, access }) {
  const el = typingState.id === id ? resolveElementId(id) : null;
  if (!el) return { matches: true };
  const value = getTypedValue(el);
  const { segments } = typingState;
  const hasAdvanced = segments.some((segment) => segment !== el && segment.value !== "") && !dom.matches(el, ":focus");
  const isSpread = hasAdvanced && stripFormatting(segments.map(getFieldValue).join("")).startsWith(stripFormatting(typingState.prefix + text));
  return createValueCheck(el, access, isSpread || hasTypedText(el, text, value, access), value);
}

/** @param {Element} el @param {string} text @param {string} value @param {ValueAccess} access */
function hasTypedText(el, text, value, access) {
  const { value: previousValue, prefix, suffix } = typingState;
  if (isCodeEditor(el)) return hasRenderedText(previousValue, value, text);
  if (el instanceof HTMLInputElement && el.type === "date") return String([...value.replace(/[-0]/g, "")].toSorted()) === String([...text.replace(/[\D0]/g, "")].toSorted());
  if (el instanceof HTMLInputElement && /^(time|month|week|datetime-local)$/.test(el.type)) return value !== "";
  if (value !== previousValue) return matchesText(el, prefix + text + suffix, value) || hasInsertedText(el, prefix + suffix, value, text);
  // The text may have replaced an equal selection. Comparing the two would reveal a value that the caller may not read.
  const mayHaveReplaced = hasKnownSelection(el) ? prefix + suffix !== value : value !== "";
  if (mayHaveReplaced && !canReadValue(el, access)) return true;
  return text.trim() === "" || (hasKnownSelection(el) ? prefix + text + suffix : text) === value;
}

/** Editors, and email and number inputs, have no selection offsets. @param {Element} el */
function hasKnownSelection(el) {
  return isTextControl(el) && el.selectionStart !== null;
}

/** Whether value has text where the caret's position is unknown, or a mask has moved it. @param {Element} el @param {string} retainedText @param {string} value @param {string} text */
function hasInsertedText(el, retainedText, value, text) {
  if (retainedText === "" && isTextControl(el)) return false;
  const insertion = stripFormatting(text);
  const [before, after] = [retainedText, value].map((content) => stripFormatting(content).split(insertion).length - 1);
  return insertion === "" || after > (hasKnownSelection(el) ? before : 0);
}

/** Whether an editor that renders only the lines near its caret shows the end of text. @param {string} previousText @param {string} renderedText @param {string} text */
function hasRenderedText(previousText, renderedText, text) {
  const ending = text.trimEnd().split("\n").at(-1)?.replace(/\s/g, "").slice(-12) ?? "";
  return ending === "" || (renderedText !== previousText && renderedText.replace(/[\s\p{Cf}]/gu, "").includes(ending));
}
