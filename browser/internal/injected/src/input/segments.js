// Values that are split over several inputs, such as a one-time code or the parts of a date.

import { dom } from "../dom/accessors.js";
import { resolveElementId } from "../dom/ids.js";
import { getFocusedElement } from "../dom/shadow.js";
import { getFlatTreeAncestors } from "../dom/traversal.js";
import { waitForPendingTimers } from "./focus.js";
import { queryDescendants } from "./widget.js";

const maxSegmentLength = 6;
const maxSegmentWidth = 64;

/** @param {Element} el @returns {el is HTMLInputElement} */
function isSegment(el) {
  if (!(el instanceof HTMLInputElement) || !/^(text|tel|number|password)$/.test(el.type) || el.role === "combobox") return false;
  return (el.maxLength > 0 && el.maxLength <= maxSegmentLength) || el.size === 1 || dom.box(el).width <= maxSegmentWidth;
}

/**
 * Returns el and the short inputs that follow it with no words between them, or [] if there are none.
 * They may be independent fields: only the page's movement of the focus, or their maxlength, joins them.
 * @param {Element} el
 */
export function getSegments(el) {
  if (!isSegment(el)) return [];
  for (const ancestor of getFlatTreeAncestors(el).slice(-3).toReversed()) {
    const inputs = queryDescendants(ancestor, "input").filter((input) => dom.rendered(input));
    const segments = [el];
    for (const input of inputs.slice(inputs.indexOf(el) + 1)) {
      const gap = new Range();
      gap.setStartAfter(segments[segments.length - 1]);
      gap.setEndBefore(input);
      if (!isSegment(input) || /\p{L}/u.test(gap.toString())) break;
      segments.push(input);
    }
    if (segments.length > 1) return segments;
  }
  return [];
}

/** Whether text has exactly as many characters as the maxlength of all segments. @param {HTMLInputElement[]} segments @param {string} text */
export function fillsAllSegments(segments, text) {
  const { length } = text.replace(/[ -]/g, "");
  // A code field may raise the maxlength of one box, so that a paste fits there.
  const isCode = segments.length === length && segments.some(({ maxLength }) => maxLength === 1);
  return isCode || (segments.length > 0 && segments.every(({ maxLength }) => maxLength > 0) && segments.reduce((sum, { maxLength }) => sum + maxLength, 0) === length);
}

/** The segments of the current fill, the one that has the last character, and its character count. */
export const segmentState = { segments: /** @type {HTMLInputElement[]} */ ([]), index: 0, characterCount: 0 };

/**
 * Prepares for the next character: follows the focus if the page has moved it, and advances past a full segment if not.
 * @param {number} id the first segment
 * @returns {Promise<boolean>} false if the focus has left the segments
 */
export async function advanceSegment(id) {
  await waitForPendingTimers();
  const { segments, index, characterCount } = segmentState;
  let nextIndex = segments.findIndex((segment) => segment === getFocusedElement());
  if (nextIndex < 0 || segments[0] !== resolveElementId(id)) return false;
  if (nextIndex === index && characterCount === segments[index].maxLength) nextIndex++;
  if (nextIndex !== index) {
    if (nextIndex === segments.length) return false;
    segments[nextIndex].focus();
    segments[nextIndex].select();
    Object.assign(segmentState, { index: nextIndex, characterCount: 0 });
  }
  segmentState.characterCount++;
  return true;
}

/** Returns the spin buttons that make up a date or time field. @param {Element} el */
export function getSections(el) {
  const sections = queryDescendants(el, "[role=spinbutton]:not(input)");
  return sections.length > 1 ? sections : [];
}
