// Finds the controls of the calendar that a date field opens.

import { dom } from "../dom/accessors.js";
import { getElementId, resolveElementId } from "../dom/ids.js";
import { getFlatTreeAncestors } from "../dom/traversal.js";
import { getFieldValue } from "../fields/fields.js";
import { findMonthName } from "./dates.js";
import { isEquivalentValue } from "./equivalence.js";
import { containsFocus } from "./focus.js";
import { hasVisibleBox, isDisabled } from "./hit-target.js";
import { createValueCheck } from "./value.js";
import { getTextContent, queryDescendants } from "./widget.js";
/** @import { FillRequest, ValueCheck } from "./value.js" */

/** The greatest distance in pixels between a field and its calendar. */
const maxCalendarDistance = 100;

/** Returns each sequence of visible elements that counts from 1 to the last day of a month. @param {Document | ShadowRoot} root */
function findMonthGrids(root) {
  /** @type {Element[][]} */
  const grids = [];
  for (const el of dom.all(root, "td,td *,span,div,button,a,abbr,time")) {
    const text = dom.childElementCount(el) === 0 ? getTextContent(el).trim() : "";
    if (!/^\d\d?$/.test(text) || !hasVisibleBox(el)) continue;
    const grid = grids.at(-1);
    if (Number(text) === (grid?.length ?? 0) + 1 && grid) grid.push(el);
    else if (Number(text) === 1) grids.push([el]);
  }
  return grids.filter((grid) => grid.length >= 28 && grid.length <= 31);
}

/** Returns the text of root outside days, with the selected option of each list. @param {Element} root */
function getHeaderText(root) {
  return [root, ...queryDescendants(root, "*")].filter((el) => dom.rendered(el) && !dom.matches(el, "option,td,td *,[class*=prev i],[class*=next i],[class*=prev i] *,[class*=next i] *")).map((el) => {
    if (dom.matches(el, "select,input")) return getFieldValue(el);
    return [...el.childNodes].map((node) => (node instanceof Text ? node.data : "")).join("");
  }).join(" ");
}

/** Returns the control in root that moves by one month. @param {Element} root @param {RegExp} direction */
function findMonthButton(root, direction) {
  const candidates = queryDescendants(root, "*").filter((el) => {
    const description = ["aria-label", "title", "class"].map((name) => dom.attribute(el, name) ?? "").join(" ");
    return direction.test(description) && !/year|super|decade|day/i.test(description) && !/^\d+$/.test(getTextContent(el).trim()) && hasVisibleBox(el);
  });
  return candidates.find((el) => !isUnavailable(el));
}

/** @param {Element} el */
function isUnavailable(el) {
  return isDisabled(el) || dom.matches(el, "[class*=disabled i],td[class*=disabled i] *");
}

/** Checks that a field shows the date text. @param {FillRequest} request @returns {ValueCheck} */
export function checkPickedDate({ id, text, access }) {
  const el = resolveElementId(id);
  return el ? createValueCheck(el, access, isEquivalentValue(text, getFieldValue(el)), getFieldValue(el)) : { matches: true };
}

/** The popups, with their positions, that were open for other fields. @type {WeakMap<Element, string>} */
let foreignPopups = new WeakMap();

/** Has readCalendar ignore the calendars that are open while a field lacks the focus, until they move. @param {number} id */
export function ignoreOpenCalendars(id) {
  const field = resolveElementId(id);
  foreignPopups = new WeakMap();
  if (field && !containsFocus(field)) for (const { popup } of findCalendars(field)) foreignPopups.set(popup, describePosition(popup));
}

/** @param {Element} popup */
function describePosition(popup) {
  const { left, top } = getComputedStyle(popup);
  return `${left} ${top}`;
}

/** Returns the popups that show a month, with the element and the text that name it. @param {Element} field */
function findCalendars(field) {
  return [...new Set([dom.root(field), document])].flatMap(findMonthGrids).flatMap((grid) => {
    const ancestors = getFlatTreeAncestors(grid[0]).filter((ancestor) => !ancestor.contains(field) && ancestor.contains(grid[27])).toReversed();
    const header = ancestors.values().map((root) => ({ root, text: getHeaderText(root) })).find(({ text }) => /\b\d{4}\b/.test(text) && findMonthName(text) > 0);
    const popup = header && ancestors.find((ancestor) => ancestor.contains(header.root) && /absolute|fixed/.test(getComputedStyle(ancestor).position));
    return header && popup ? [{ grid, header, popup }] : [];
  });
}

/**
 * Describes the open calendar of a field, or returns null. An id is 0 if the control is missing or disabled.
 * @param {{id: number, day: number}} request
 */
export function readCalendar({ id, day }) {
  const field = resolveElementId(id);
  if (!field) return null;
  const fieldBox = dom.box(field);
  for (const { grid, header, popup } of findCalendars(field)) {
    const box = dom.box(popup);
    const distance = Math.max(box.left - fieldBox.right, fieldBox.left - box.right, box.top - fieldBox.bottom, fieldBox.top - box.bottom);
    if (distance > maxCalendarDistance || foreignPopups.get(popup) === describePosition(popup)) continue;
    const year = Number(/\b\d{4}\b/.exec(header.text));
    const dayCell = grid[day - 1];
    const yearField = queryDescendants(header.root, "select,input").find((el) => getFieldValue(el) === String(year));
    const [dayID, previousID, nextID, yearID] = [
      dayCell && !isUnavailable(dayCell) ? dayCell : undefined, findMonthButton(popup, /prev/i), findMonthButton(popup, /next/i), yearField,
    ].map((el) => (el ? getElementId(el) : 0));
    return { year, month: findMonthName(header.text), dayID, previousID, nextID, yearID };
  }
  return null;
}
