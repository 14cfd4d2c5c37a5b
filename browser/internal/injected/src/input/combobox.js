// Comboboxes and listboxes that the page draws: their popup, their options and their displayed value.

import { waitForFrame } from "../activity/scheduling.js";
import { dom } from "../dom/accessors.js";
import { getElementId, resolveElementId } from "../dom/ids.js";
import { getFocusedElement, getShadowRoot } from "../dom/shadow.js";
import { getFlatTreeAncestors, walkTree } from "../dom/traversal.js";
import { containsFocus } from "./focus.js";
import { hasVisibleBox, isDisabled } from "./hit-target.js";
import { filterByLabel, normalizeLabel } from "./options.js";
import { createValueCheck } from "./value.js";
import { getRenderedText, getTextContent, queryDescendants } from "./widget.js";
/** @import { FillRequest, ValueCheck } from "./value.js" */

const optionSelector = "[role=option],[role=treeitem],[role=menuitem],[role=menuitemradio],[role=menuitemcheckbox]";
const listSelector = "[role=listbox],[role=menu],ul";

/**
 * The combobox, its displayed values and its text, the occurrences of the label, the visible lists and the focus, when the current selection began.
 * @type {{combobox: Element | null, values: string[], text: string, labelCount: number, lists: Set<Element>, focused: Element | null}}
 */
const initialState = { combobox: null, values: [], text: "", labelCount: 0, lists: new Set(), focused: null };

/** @param {Element} el */
function getVisibleLists(el) {
  return [...new Set([dom.root(el), document])].flatMap((root) => [...dom.all(root, listSelector)]).filter(hasVisibleBox);
}

/** Returns the elements whose ids are in some attributes of el. @param {Element} el @param {string[]} names */
function getReferencedElements(el, names) {
  const ids = names.flatMap((name) => dom.attribute(el, name)?.split(/\s+/) ?? []);
  return ids.flatMap((id) => dom.byId(dom.root(el), id) ?? dom.byId(document, id) ?? []);
}

/** Returns the visible popup that el owns, or else one that has appeared since the selection began. @param {Element} el */
function findPopup(el) {
  if (dom.attribute(el, "role") === "listbox") return el;
  const owners = [el, ...getFlatTreeAncestors(el).filter((ancestor) => dom.attribute(ancestor, "role") === "combobox")];
  // aria-controls may also name the part of the combobox that displays its value.
  const referenced = owners.flatMap((owner) => getReferencedElements(owner, ["aria-controls", "aria-owns"])).filter((part) => !el.contains(part));
  const owned = [...referenced, ...owners.flatMap((owner) => queryDescendants(owner, "[role=listbox]"))];
  const renderedParts = owned.filter((part) => dom.rendered(part, { visibilityProperty: true }));
  const rendered = renderedParts.find((part) => part.querySelector(optionSelector)) ?? renderedParts[0];
  // An empty listbox may only mirror, for screen readers, a few of the items beside it.
  if (rendered) return hasVisibleBox(rendered) || !rendered.querySelector(optionSelector) ? rendered : findMirroredList(rendered, el);
  if (owned.length > 0) return undefined;
  const lists = getVisibleLists(el).filter((list) => !initialState.lists.has(list) && !list.contains(el));
  return lists.find((list) => list.querySelector(optionSelector)) ?? lists[0];
}

/** @param {Element} listbox @param {Element} combobox */
function findMirroredList(listbox, combobox) {
  return getFlatTreeAncestors(listbox).slice(-2).findLast((ancestor) => hasVisibleBox(ancestor) && !ancestor.contains(combobox));
}

/** Returns the visible options of popup. Without roles, they are its list items, or else its elements with text. @param {Element} popup */
function listOptions(popup) {
  /** @type {Element[]} */
  const elements = [];
  walkTree(popup, true, {
    enter(el) {
      if (el !== popup && dom.attribute(el, "role") === "listbox" && !hasVisibleBox(el)) return null;
      if (el !== popup && hasVisibleBox(el)) elements.push(el);
      return true;
    },
    text() {},
    leave() {},
  });
  const candidates = [optionSelector, "li"].map((selector) => elements.filter((el) => dom.matches(el, selector))).find((options) => options.length > 0);
  return candidates ?? elements.filter((el) => [...el.childNodes].some((node) => node instanceof Text && node.data.trim() !== ""));
}

/** @param {Element} option */
function getOptionLabel(option) {
  return dom.attribute(option, "aria-label") ?? (getRenderedText(option) || (getShadowRoot(option)?.textContent ?? ""));
}

/** Returns the options whose label, text, or first line of text is label. @param {Element[]} options @param {string} label */
function matchOptionElements(options, label) {
  const labelGetters = [getOptionLabel, getRenderedText, (/** @type {Element} */ option) => getRenderedText(option).trim().split("\n")[0]];
  return labelGetters.values().map((getLabel) => filterByLabel(options, getLabel, label)).find((matches) => matches.length > 0) ?? [];
}

/** Returns the texts that a combobox displays as its value: each chip, and the whole. @param {Element} el */
function getDisplayedValues(el) {
  if (dom.attribute(el, "role") === "listbox") return [];
  const popup = findPopup(el);
  /** @type {string[]} */
  let texts = [];
  // The value of an input may be drawn beside it, inside the border of the widget.
  for (const box of [el, ...(el instanceof HTMLInputElement ? getFlatTreeAncestors(el).slice(-4).toReversed() : [])]) {
    if (queryDescendants(box, "input,select,textarea,[role=combobox]").some((field) => field !== el && box !== el && hasVisibleBox(field))) break;
    walkTree(box, true, {
      enter: (part) => (part === popup || dom.matches(part, "label,legend,[aria-live],[role=listbox]") || !dom.rendered(part) ? null : true),
      text: (text) => void (text.trim() && texts.push(text)),
      leave() {},
    });
    if (texts.length > 0 || parseFloat(getComputedStyle(box).borderBottomWidth) > 0) break;
  }
  texts = texts.map(normalizeLabel).filter(Boolean);
  return texts.length > 1 ? [...texts, texts.join(" ")] : texts;
}

/** @param {string[]} values @param {string} label */
function includesLabel(values, label) {
  return filterByLabel(values, String, label).length > 0;
}

/** Counts the rendered texts that are label, since a widget may draw its value anywhere. @param {Element} el @param {string} label */
function countLabelOutsidePopup(el, label) {
  const popup = findPopup(el);
  const expected = normalizeLabel(label).toLowerCase();
  const walker = Document.prototype.createTreeWalker.call(document, dom.root(el), NodeFilter.SHOW_TEXT);
  let count = 0;
  for (let node; (node = walker.nextNode()); ) {
    const parent = node.nodeValue?.trim().toLowerCase() === expected ? node.parentElement : null;
    if (parent && !popup?.contains(parent) && !parent.closest(`${optionSelector},[aria-live],[role=log],[role=status]`) && hasVisibleBox(parent)) count++;
  }
  return count;
}

/** Whether option is part of the value. With one selection, aria-selected may only mark the active option. @param {Element} option @param {Element} el @param {Element} popup */
function isChosen(option, el, popup) {
  const isMultiple = dom.matches(popup, "[aria-multiselectable=true],:has([aria-multiselectable=true])");
  return dom.matches(option, "[aria-checked=true],.checked,:has(:checked)") || ((isMultiple || popup === el) && dom.matches(option, "[aria-selected=true]"));
}

/**
 * Starts the selection of the option text in a combobox.
 * @param {{id: number, text: string, isFirst: boolean}} request
 * @returns {{isSelected: boolean, isOpen: boolean}}
 */
export function beginSelection({ id, text, isFirst }) {
  const el = resolveElementId(id);
  if (!el) return { isSelected: false, isOpen: false };
  if (isFirst) initialState.lists = new Set(getVisibleLists(el));
  const isOpen = isPopupOpen(id);
  initialState.focused = isOpen && dom.attribute(el, "aria-expanded") === "true" ? null : getFocusedElement();
  initialState.values = getDisplayedValues(el);
  initialState.combobox = el;
  initialState.labelCount = countLabelOutsidePopup(el, text);
  initialState.text = el instanceof HTMLInputElement ? el.value : "";
  return { isSelected: includesLabel(initialState.values, text), isOpen };
}

/**
 * Replaces a filter with the text that the input had. It is not cleared first, since that would clear the selection too.
 * @param {number} id
 */
export function removeFilter(id) {
  const el = resolveElementId(id);
  if (!(el instanceof HTMLInputElement) || !containsFocus(el)) return;
  const text = el === initialState.combobox ? initialState.text : "";
  el.select();
  Document.prototype.execCommand.call(document, text === "" ? "delete" : "insertText", false, text);
}

/** @param {number} id */
export function isPopupOpen(id) {
  const el = resolveElementId(id);
  const popup = el && findPopup(el);
  if (!el || !popup || !hasVisibleBox(popup)) return false;
  return popup === el || dom.attribute(el, "aria-expanded") !== "false";
}

/**
 * Looks for the option text among those that the popup renders.
 * @param {{id: number, text: string}} request
 * @returns {{optionID?: number, isSelected?: boolean, duplicates?: string[], options?: string[], filterID?: number}}
 */
export function findOption({ id, text }) {
  const el = resolveElementId(id);
  const popup = el && findPopup(el);
  if (!el) return {};
  const options = (popup ? listOptions(popup) : []).filter((option) => !isDisabled(option));
  const matches = matchOptionElements(options, text);
  if (matches.length > 1) return { duplicates: matches.map((option) => describeOption(option, options)) };
  if (matches.length === 0) return { options: options.map((option) => normalizeLabel(getOptionLabel(option)).toWellFormed()), filterID: findFilterID(el) };
  return { optionID: getElementId(matches[0]), isSelected: isChosen(matches[0], el, popup ?? el) };
}

/** Returns the id of the combobox if it takes text, or of the empty search field that its popup has focused, or 0. @param {Element} el */
function findFilterID(el) {
  const isEditable = (/** @type {Element} */ input) => dom.matches(input, "input:read-write:not([aria-readonly=true])");
  if (isEditable(el)) return getElementId(el);
  const focused = getFocusedElement();
  const isSearchField = focused instanceof HTMLInputElement && /^(text|search)$/.test(focused.type) && focused.value === "" && focused !== initialState.focused;
  return isSearchField && isEditable(focused) ? getElementId(focused) : 0;
}

/** @param {Element} option @param {Element[]} options */
function describeOption(option, options) {
  const group = option.closest("[role=group]");
  const groupLabel = group && (dom.attribute(group, "aria-label") ?? getReferencedElements(group, ["aria-labelledby"]).map(getTextContent).join(" "));
  return `${JSON.stringify(normalizeLabel(getRenderedText(option)))} at position ${options.indexOf(option) + 1}${groupLabel ? ` in ${JSON.stringify(groupLabel)}` : ""}`;
}

/**
 * Scrolls the popup's list to its start, or by one page. Returns false if it is already at its end.
 * @param {{id: number, toStart: boolean}} request
 */
export async function scrollOptions({ id, toStart }) {
  const el = resolveElementId(id);
  const popup = el && findPopup(el);
  const option = popup && listOptions(popup)[0];
  if (!el || !option) return false;
  const scroller = getFlatTreeAncestors(option).findLast((ancestor) =>
    (ancestor === el || !ancestor.contains(el)) && ancestor.scrollHeight > ancestor.clientHeight + option.clientHeight && getComputedStyle(ancestor).overflowY !== "visible");
  if (!scroller) return false;
  const previousOffset = scroller.scrollTop;
  scroller.scrollTo({ top: toStart ? 0 : previousOffset + 0.9 * scroller.clientHeight, behavior: "instant" });
  await waitForFrame();
  return toStart || scroller.scrollTop > previousOffset;
}

/** Checks that a combobox or listbox has taken the option text. @param {FillRequest} request @returns {ValueCheck} */
export function checkChosenOption({ id, text, access }) {
  const el = resolveElementId(id);
  if (!el) return { matches: true };
  const values = getDisplayedValues(el);
  const inputValue = el instanceof HTMLInputElement ? normalizeLabel(el.value) : "";
  const popup = findPopup(el);
  const [option] = popup ? matchOptionElements(listOptions(popup), text) : [];
  // The text of an input may be the filter, until the popup closes.
  const candidates = [...values.filter((value) => !initialState.values.includes(value)), ...(option && isPopupOpen(id) ? [] : [inputValue])];
  const label = normalizeLabel(text).toLowerCase();
  // A widget may display more or less than the label, such as a flag or a description.
  const isDisplayed = candidates.map((value) => value.toLowerCase()).some((value) => value !== "" && (value.includes(label) || label.includes(value)));
  const isMarked = option !== undefined && popup !== undefined && isChosen(option, el, popup);
  const matches = isDisplayed || isMarked || includesLabel(values, text) || countLabelOutsidePopup(el, text) > initialState.labelCount;
  return createValueCheck(el, access, matches, inputValue || (values.at(-1) ?? ""));
}
