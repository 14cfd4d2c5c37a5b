// Matches options by label, and selects those of a <select>.

import { trackActivity } from "../activity/settle.js";
import { dom } from "../dom/accessors.js";
import { getElementId, resolveElementId } from "../dom/ids.js";
import { canReadValue, getFieldValue } from "../fields/fields.js";
import { normalizeText } from "../snapshot/text-search.js";
import { dispatchChangeEvents } from "./fill.js";
import { containsFocus } from "./focus.js";
import { hasVisibleBox, isDisabled } from "./hit-target.js";
import { createValueCheck } from "./value.js";
import { getTextContent } from "./widget.js";
/** @import { ValueAccess } from "../fields/fields.js" */
/** @import { ValueCheck } from "./value.js" */

/** @typedef {{id: number, labels: string[], access: ValueAccess}} SelectRequest */

/** @param {string} label */
export function normalizeLabel(label) {
  return normalizeText(label).trim();
}

/**
 * Returns the items whose whole label is label. It ignores case only if no label is an exact match.
 * @template T
 * @param {T[]} items @param {(item: T) => string} getLabel @param {string} label
 */
export function filterByLabel(items, getLabel, label) {
  const expected = normalizeLabel(label);
  const matches = items.filter((item) => normalizeLabel(getLabel(item)).toLowerCase() === expected.toLowerCase());
  const exactMatches = matches.filter((item) => normalizeLabel(getLabel(item)) === expected);
  return exactMatches.length > 0 ? exactMatches : matches;
}

/** @param {HTMLOptionElement} option */
function describeOption(option) {
  const group = option.closest("optgroup")?.label;
  return `${JSON.stringify(option.label)} with the value ${JSON.stringify(option.value)}${group ? ` in ${JSON.stringify(group)}` : ""}`;
}

/** The options that matchOptions last found. @type {HTMLOptionElement[]} */
let matchedOptions = [];

/**
 * Finds options by label, then by value.
 * @param {SelectRequest} request
 * @returns {{actionability?: string, label?: string, options?: string[], duplicates?: string[], isSelected?: boolean}}
 */
export function matchOptions({ id, labels, access }) {
  const el = resolveElementId(id);
  if (!(el instanceof HTMLSelectElement)) return { actionability: "detached" };
  const enabledOptions = [...el.options].filter((option) => !isDisabled(option));
  const options = [];
  for (const label of labels) {
    const byLabel = filterByLabel([...el.options], (option) => option.label, label);
    const matches = byLabel.length > 0 ? byLabel.filter((option) => !isDisabled(option)) : enabledOptions.filter(({ value }) => value === label);
    if (matches.length === 0) return { label, options: enabledOptions.filter((option) => !option.hidden).map((option) => option.label) };
    // A list may repeat a common option at its top.
    const shown = matches.some((option) => !option.hidden) ? matches.filter((option) => !option.hidden) : matches;
    if (shown.some(({ value }) => value !== shown[0].value)) return { label, duplicates: shown.map(describeOption) };
    options.push(shown[0]);
  }
  matchedOptions = options;
  return { isSelected: canReadValue(el, access) && hasSelection(el) };
}

/** @param {HTMLSelectElement} el */
function hasSelection(el) {
  const [expected, actual] = [matchedOptions, [...el.selectedOptions]].map((options) => JSON.stringify([...new Set(options.map(({ value }) => value))].toSorted()));
  return expected === actual;
}

/** Selects the options of matchOptions. Returns an actionability code, or "". @param {number} id */
export function selectMatchedOptions(id) {
  const el = resolveElementId(id);
  const options = matchedOptions;
  if (!(el instanceof HTMLSelectElement) || !options.every((option) => el.contains(option))) return "detached";
  trackActivity(el);
  el.focus();
  if (dom.matches(el, "[inert],[inert] *") || (hasVisibleBox(el) && !containsFocus(el))) return "notFocusable";
  if (el.multiple) for (const option of el.options) option.selected = options.includes(option);
  else el.selectedIndex = options[0].index;
  dispatchChangeEvents(el);
  return "";
}

/** Checks that the options of matchOptions are still selected. @param {SelectRequest} request @returns {ValueCheck} */
export function checkSelectedOptions({ id, access }) {
  const el = resolveElementId(id);
  return el instanceof HTMLSelectElement ? createValueCheck(el, access, hasSelection(el), getFieldValue(el)) : { matches: true };
}

/** Returns the id of a visible <select> that has an option with label, or 0. @param {string} label */
export function findSelectWithOption(label) {
  const option = filterByLabel([...dom.all(document, "select option")], getTextContent, label).find((el) => hasVisibleBox(el.closest("select") ?? el));
  return option ? getElementId(option.closest("select") ?? option) : 0;
}
