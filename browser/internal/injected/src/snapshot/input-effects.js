// Records the effects of input that an outline does not show: styles, the selection and scrolling.

import { dom } from "../dom/accessors.js";
import { hasElementId } from "../dom/ids.js";
import { getFocusedElement } from "../dom/shadow.js";
import { getFlatTreeAncestors } from "../dom/traversal.js";
import { getEditor } from "../fields/editors.js";
import { canReadValue, getEnclosingField } from "../fields/fields.js";
import { describeElement } from "./text-search.js";
/** @import { ValueAccess } from "../fields/fields.js" */

/**
 * @typedef {object} InputLog
 * @property {Element | null} target the element that received the last event
 * @property {boolean} isHover whether the pointer has only moved
 * @property {Map<Element, Map<string, string>>} oldAttributes
 * @property {ReturnType<typeof readSelection>} selection
 * @property {number} scrollOffset
 * @property {boolean} hasScrolled
 */

const maxTrackedElements = 200;
const maxReportedElements = 5;
const observerOptions = { subtree: true, attributeOldValue: true };
/** Classes and attributes that follow the pointer or the focus, whatever the page does with the input. */
const transientPattern = /hover|focus|ripple|wave|touched|pristine|dirty|animat|transition|pressed/i;

/** The log since the first input event after the last snapshot. @type {InputLog | null} */
let log = null;
/** @type {MutationObserver | undefined} */
let attributeObserver;

/** @param {MutationRecord[]} mutations */
function recordMutations(mutations) {
  for (const { target, attributeName, oldValue } of mutations) {
    if (!log || !attributeName || !/^(class|style|data-[\w-]{1,20})$/.test(attributeName) || !(target instanceof Element)) continue;
    const attributes = log.oldAttributes.get(target) ?? new Map();
    if (!attributes.has(attributeName)) attributes.set(attributeName, oldValue ?? "");
    if (log.oldAttributes.size < maxTrackedElements) log.oldAttributes.set(target, attributes);
  }
}

function readSelection() {
  const focused = getFocusedElement();
  const field = focused && getEnclosingField(focused);
  if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) {
    return { field, isRange: field.selectionStart !== field.selectionEnd, position: [field, field.selectionStart, field.selectionEnd] };
  }
  const selection = getSelection();
  return { field, isRange: selection?.type === "Range", position: [selection?.anchorNode, selection?.anchorOffset, selection?.focusNode, selection?.focusOffset] };
}

/** @param {Event} event */
function recordInput(event) {
  const isHover = event.type === "pointermove";
  if (!event.isTrusted || (isHover && log?.isHover === false)) return;
  attributeObserver ??= new MutationObserver(recordMutations);
  if (!log || log.isHover !== isHover) {
    attributeObserver.takeRecords();
    log = { target: null, isHover, oldAttributes: new Map(), selection: readSelection(), scrollOffset: scrollX + scrollY, hasScrolled: false };
  }
  const path = event.composedPath();
  for (const root of [document, ...path.filter((node) => node instanceof ShadowRoot)]) attributeObserver.observe(root, observerOptions);
  log.target = event instanceof PointerEvent ? (path.find((node) => node instanceof Element) ?? null) : getFocusedElement();
}

function recordScroll() {
  if (log) log.hasScrolled = true;
}

/** Returns the element of the outline that el is a part of, or el. @param {Element} el */
function findOutlineElement(el) {
  const path = [...getFlatTreeAncestors(el), el].slice(-6);
  const owners = path.map((part) => (part instanceof HTMLLabelElement && part.control) || getEditor(part)?.input || part);
  return owners.findLast((owner) => hasElementId(owner) && !dom.matches(owner, "main,nav,form,section,header,footer,aside,dialog,table,fieldset")) ?? el;
}

/** @param {Element} el @param {string} name @param {string} oldValue */
function describeAttributeChange(el, name, oldValue) {
  const value = dom.attribute(el, name) ?? "";
  if (name !== "class") return value === oldValue || transientPattern.test(name) ? [] : [name];
  const [before, after] = [oldValue, value].map((list) => new Set(list.split(/\s+/).filter((token) => /^[\w-]{1,30}$/.test(token) && !transientPattern.test(token))));
  return [...[...after.difference(before)].map((token) => `+.${token}`), ...[...before.difference(after)].map((token) => `-.${token}`)];
}

/** @param {InputLog["selection"]} before @param {ValueAccess} access */
function describeSelectionChange(before, access) {
  const { field, isRange, position } = readSelection();
  // The moves of a caret would reveal the length of a value.
  if ([field, before.field].some((el) => el && !(dom.isConnected(el) && canReadValue(el, access))) || position.every((part, i) => part === before.position[i])) return "";
  if (isRange) return "selected";
  if (before.isRange) return "cleared";
  return field && field === before.field ? "caret" : "";
}

/** Returns the effects of the input since the last call, or null if there was none. @param {ValueAccess} access */
export function takeInputEffects(access) {
  for (const type of ["pointermove", "pointerdown", "keydown", "beforeinput"]) addEventListener(type, recordInput, true);
  addEventListener("scroll", recordScroll, true);
  if (!log) return null;
  recordMutations(attributeObserver?.takeRecords() ?? []);
  attributeObserver?.disconnect();
  const { target, oldAttributes, selection, scrollOffset, hasScrolled } = log;
  log = null;
  const styles = oldAttributes.entries()
    .map(([el, attributes]) => ({ el, changes: [...attributes].flatMap(([name, oldValue]) => describeAttributeChange(el, name, oldValue)) }))
    .filter(({ el, changes }) => changes.length > 0 && dom.rendered(el) && !getEnclosingField(el))
    .take(maxReportedElements)
    .map(({ el, changes }) => ({ element: describeElement(el), changes: changes.slice(0, 4) }));
  return {
    target: target && describeElement(findOutlineElement(target)),
    styles: styles.toArray(),
    selection: describeSelectionChange(selection, access),
    hasScrolled: hasScrolled || scrollOffset !== scrollX + scrollY,
  };
}
