// Drop positions, and the postcondition of a drag.

import { endsWithin, waitForFrame, waitForTimeout } from "../activity/scheduling.js";
import { dom } from "../dom/accessors.js";
import { resolveElementId } from "../dom/ids.js";
import { getFlatTreeAncestors } from "../dom/traversal.js";
import { getFieldValue, isField } from "../fields/fields.js";
import { hasVisibleBox } from "./hit-target.js";
import { interceptPointer } from "./tracking.js";

/** @typedef {"before" | "after" | "inside" | ""} DropPosition */

/** Returns the item of a list that el is or is inside, or else el. @param {Element} el */
function getListItem(el) {
  const candidates = [...getFlatTreeAncestors(el).slice(-3), el];
  return candidates.findLast((item) => dom.matches(item, "li,tr,[role=listitem],[role=row],[role=option],[role=treeitem],[draggable=true]")) ?? el;
}

/** Returns the unit vector along which the siblings of item follow it. @param {Element} item */
function getListDirection(item) {
  const box = dom.box(item);
  const siblings = [item.previousElementSibling, item.nextElementSibling].filter((sibling) => sibling !== null).filter(hasVisibleBox);
  const isRow = siblings.some((sibling) => !/absolute|fixed/.test(getComputedStyle(sibling).position) && Math.abs(dom.box(sibling).top - box.top) < box.height / 2);
  return isRow ? { x: getComputedStyle(item).direction === "rtl" ? -1 : 1, y: 0 } : { x: 0, y: 1 };
}

/**
 * Returns the vector from the centre of an element to its leading or trailing part.
 * @param {{id: number, position: DropPosition}} request
 */
export function getDropDisplacement({ id, position }) {
  const el = resolveElementId(id);
  if (!el) return { x: 0, y: 0 };
  const item = getListItem(el);
  const [box, itemBox, direction] = [dom.box(el), dom.box(item), getListDirection(item)];
  const fraction = position === "before" ? -0.35 : 0.35;
  return {
    x: direction.x && itemBox.x + itemBox.width * (0.5 + direction.x * fraction) - (box.x + box.width / 2),
    y: direction.y && itemBox.y + itemBox.height * (0.5 + direction.y * fraction) - (box.y + box.height / 2),
  };
}

/** Waits for a list to respond to the pointer. Libraries poll its position, and ignore it while items animate. */
export async function waitForDragResponse() {
  const [pollingInterval, animationTimeout] = [60, 500];
  await waitForTimeout(pollingInterval);
  await waitForFrame();
  const animations = document.getAnimations().filter((animation) => endsWithin(animation, animationTimeout));
  if (animations.length === 0) return;
  await Promise.race([Promise.allSettled(animations.map((animation) => animation.finished)), waitForTimeout(animationTimeout)]);
  await waitForTimeout(pollingInterval);
}

/** Returns the layout of el within its parent, which scrolling does not affect. @param {Element} el */
function describeLayout(el) {
  const parent = el.parentElement;
  const { position } = getComputedStyle(el);
  if (!parent || position === "sticky") return "";
  const box = dom.box(el);
  const origin = position === "fixed" ? new DOMRect() : dom.box(parent);
  const [scrollX, scrollY] = position === "fixed" || parent === document.scrollingElement ? [0, 0] : [parent.scrollLeft, parent.scrollTop];
  return [box.x - origin.x + scrollX, box.y - origin.y + scrollY, box.width, box.height].map(Math.round).join();
}

/** Describes what a drag can change. @param {Element} source @param {boolean} isToPoint */
function describeDragState(source, isToPoint) {
  const path = [...getFlatTreeAncestors(source), source];
  const state = [path.map(describeLayout), path.filter(isField).map(getFieldValue), dom.text(dom.documentElement(document)), dom.all(document, "*").length];
  // A drag to a point may also pan a view, select text, or move a slider's thumb along its track.
  if (isToPoint) state.push(path.map((el) => `${el.scrollLeft},${el.scrollTop}`), String(getSelection()), [...source.children].slice(0, 20).map(describeLayout));
  return JSON.stringify(state);
}

let dragState = { description: "", isToPoint: false };

/** Records the state that the drag of an element should change, and intercepts its press. @param {{id: number, isToPoint: boolean}} request */
export function beginDrag({ id, isToPoint }) {
  const source = resolveElementId(id);
  if (!source) return;
  interceptPointer(source, "dragStart");
  dragState = { description: describeDragState(source, isToPoint), isToPoint };
}

/**
 * Returns the effect of the drag. destinationID is 0 unless position is to be checked.
 * @param {{id: number, destinationID: number, position: DropPosition}} request
 * @returns {"changed" | "unchanged" | "misplaced" | "unobservable"}
 */
export function checkDrag({ id, destinationID, position }) {
  const [source, destination] = [id, destinationID].map(resolveElementId);
  if (!source) return "changed";
  const [item, destinationItem] = [source, destination].map((el) => el && getListItem(el));
  if (item && destinationItem && item !== destinationItem && item.parentElement === destinationItem.parentElement) {
    const direction = getListDirection(destinationItem);
    const getOffset = (/** @type {Element} */ el) => (position === "before" ? -1 : 1) * (dom.box(el).x * direction.x + dom.box(el).y * direction.y);
    const siblings = [...(item.parentElement?.children ?? [])].filter(hasVisibleBox);
    const neighbor = siblings[siblings.indexOf(destinationItem) + (position === "before" ? -1 : 1)];
    // A list may be ordered by transforms alone.
    const [nearest] = siblings.filter((el) => getOffset(el) > getOffset(destinationItem)).toSorted((a, b) => getOffset(a) - getOffset(b));
    return item === neighbor || item === nearest ? "changed" : "misplaced";
  }
  if (describeDragState(source, dragState.isToPoint) !== dragState.description) return "changed";
  return source instanceof HTMLCanvasElement || source.parentElement?.querySelector(":scope > canvas") ? "unobservable" : "unchanged";
}
