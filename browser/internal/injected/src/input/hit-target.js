// Hit testing: the point at which the pointer reaches an element, or the obstruction. Go handles retries.

import { endsWithin, waitForFrame } from "../activity/scheduling.js";
import { dom } from "../dom/accessors.js";
import { getElementId, resolveElementId } from "../dom/ids.js";
import { getShadowRoot, hasDocument } from "../dom/shadow.js";
import { getFlatTreeAncestors } from "../dom/traversal.js";
import { shared } from "../shared.js";
import { getLabels } from "../snapshot/names.js";
import { getTextPreview } from "../snapshot/text-search.js";
import { computeAncestorVisibility, computeVisibility } from "../visibility/visibility.js";
import { clickEventTypes, interceptPointer } from "./tracking.js";
import { getRenderedText, getWidgetBox } from "./widget.js";

/** @typedef {{x: number, y: number, width: number, height: number}} Box */
/** @typedef {{id: number, tag: string, text: string}} Obstruction */
/** @typedef {{actionability?: string, overlay?: Obstruction, x?: number, y?: number, box?: Box}} HitTestResult */

/**
 * @typedef {object} HitTestRequest
 * @property {number} id
 * @property {"press" | "hover" | "dragStart" | "drop"} action
 * @property {ScrollLogicalPosition | ""} alignment the scroll alignment to apply first
 * @property {{x: number, y: number}} [offset] the only point to use, from the top left corner of the element
 * @property {number} x for a frame, the point within it
 * @property {number} y
 * @property {Box} box for a frame, the bounding box of the element within it
 */

const nestedControlSelector = "a[href],button,input,select,textarea,summary,[role=button],[role=link],[role=checkbox]";
/** Fractions of a box's size: the centre first, then points around it. */
const samplePoints = [0.5, 0.15, 0.85].flatMap((y) => [0.5, 0.15, 0.85, 0.02].map((x) => ({ x, y })));

/** @param {HitTestRequest} request @returns {Promise<HitTestResult>} */
export async function findClickablePoint({ id, action, alignment, offset }) {
  const el = resolveElementId(id);
  if (!el) return { actionability: "detached" };
  if (action === "press" && isDisabled(el)) return { actionability: "disabled" };
  const targets = getClickTargets(el);
  if (targets.length === 0) return { actionability: dom.matches(el, "select option") ? "nativeOption" : "hidden" };
  const { width, height } = dom.box(targets[0]);
  if (offset && (offset.x < 0 || offset.y < 0 || offset.x >= width || offset.y >= height)) return { actionability: "offsetOutside" };
  if (action !== "drop" && isAnimating(targets[0])) return { actionability: "unstable" };
  if (alignment) await scrollElementIntoView(targets[0], alignment);
  if (!dom.isConnected(el)) return { actionability: "detached" };

  /** @type {HitTestResult} */
  let result = { actionability: "outsideViewport" };
  const { left, top } = dom.box(targets[0]);
  for (const { x, y } of offset ? [{ x: left + offset.x, y: top + offset.y }] : targets.flatMap(getCandidatePoints)) {
    const hit = getElementAtPoint(x, y);
    const hitKind = hit ? classifyHit(hit, el) : "";
    // The dragged element may be rendered under the pointer.
    if (hitKind === "direct" || (action === "drop" && hit && alignment)) {
      result = { x, y };
      break;
    }
    if (hitKind === "nested" && result.actionability) result = { x, y };
    else if (hit && result.actionability === "outsideViewport") result = describeObstruction(hit, el);
  }
  if (!result.actionability && action !== "drop") interceptPointer(el, action);
  return { ...result, box: { x: left, y: top, width, height } };
}

/** Converts a point in frame to this document's viewport coordinates. @param {HitTestRequest} request @param {HTMLElement} frame @returns {HitTestResult} */
export function translateFramePoint({ x, y, box, action }, frame) {
  if (isAnimating(frame)) return { actionability: "unstable" };
  const origin = getFrameTransform(frame);
  const point = {
    x: origin.x + x * origin.scaleX, y: origin.y + y * origin.scaleY,
    box: { x: origin.x + box.x * origin.scaleX, y: origin.y + box.y * origin.scaleY, width: box.width * origin.scaleX, height: box.height * origin.scaleY },
  };
  const hit = Number.isFinite(point.x + point.y) ? getElementAtPoint(point.x, point.y) : null;
  if (!hit) return { actionability: "outsideViewport" };
  if (action === "drop") return point;
  if (hit !== frame) return describeObstruction(hit, frame);
  shared.setInputFilter((event) => !clickEventTypes.has(event.type));
  return point;
}

/** Disables interception, and reports whether the point is in the viewport. @param {{x: number, y: number}} point */
export function prepareCoordinateClick({ x, y }) {
  shared.setInputFilter(null);
  return x >= 0 && y >= 0 && x < innerWidth && y < innerHeight;
}

/**
 * Returns the element at a point. For a frame, it also returns the point in that frame's coordinates.
 * @param {{x: number, y: number}} point
 */
export function describePoint({ x, y }) {
  const el = getElementAtPoint(x, y);
  if (!el) return { id: 0 };
  const origin = hasDocument(el) ? getFrameTransform(/** @type {HTMLElement} */ (el)) : null;
  return { id: getElementId(el), tag: dom.tag(el), framePoint: origin && { x: (x - origin.x) / origin.scaleX, y: (y - origin.y) / origin.scaleY } };
}

/** Returns the viewport position and the scale of the content of frame. @param {HTMLElement} frame */
function getFrameTransform(frame) {
  const box = dom.box(frame);
  const { paddingLeft, paddingTop } = getComputedStyle(frame);
  const [scaleX, scaleY] = [box.width / frame.offsetWidth, box.height / frame.offsetHeight];
  return { x: box.x + (frame.clientLeft + parseFloat(paddingLeft)) * scaleX, y: box.y + (frame.clientTop + parseFloat(paddingTop)) * scaleY, scaleX, scaleY };
}

/** @param {Element} el @param {ScrollLogicalPosition} block */
export async function scrollElementIntoView(el, block) {
  Element.prototype.scrollIntoView.call(el, { block, inline: block === "center" ? block : "nearest", behavior: "instant" });
  await waitForFrame();
  // Ancestor frames scroll later, and Chrome routes input by their last painted frame.
  if (window !== top) await waitForFrame().then(waitForFrame);
}

/** @param {Element} el */
export function isDisabled(el) {
  const control = (el instanceof HTMLLabelElement && el.control) || el;
  return dom.matches(control, ":disabled,button:disabled *,[aria-disabled=true],[role][aria-disabled=true] *");
}

/** @param {Element} el */
export function hasVisibleBox(el) {
  const { width, height } = dom.box(el);
  return width > 1 && height > 1 && dom.rendered(el, { visibilityProperty: true });
}

/** Returns el and its labels, or the descendants of an el that has no box. @param {Element} el @returns {Element[]} */
export function getClickTargets(el) {
  if (el instanceof HTMLAreaElement) return [...dom.all(dom.root(el), `img[usemap="#${CSS.escape(el.closest("map")?.name ?? "")}"]`)];
  const targets = [getWidgetBox(el) ?? el, ...getLabels(el)].filter(hasVisibleBox);
  return targets.length > 0 ? targets : [...Element.prototype.querySelectorAll.call(el, "*")].slice(0, 50).filter(hasVisibleBox);
}

/** Whether el or an ancestor has a short animation running. Infinite animations are ignored. @param {Element} el */
function isAnimating(el) {
  return [...getFlatTreeAncestors(el), el].some((ancestor) => Element.prototype.getAnimations.call(ancestor).some((animation) => endsWithin(animation, 3000)));
}

/** Returns points in each client rect of el, inside its border and within the viewport. @param {Element} el */
function getCandidatePoints(el) {
  const fractions = dom.matches(el, "img[usemap]") ? Array.from({ length: 900 }, (_, i) => ({ x: ((i % 30) + 0.5) / 30, y: (i + 15) / 930 })) : samplePoints;
  const style = getComputedStyle(el);
  const [left, right, top, bottom] = [style.borderLeftWidth, style.borderRightWidth, style.borderTopWidth, style.borderBottomWidth].map(parseFloat);
  return [...Element.prototype.getClientRects.call(el)].slice(0, 8).flatMap((box) => {
    const inset = box.width - left - right >= 2 && box.height - top - bottom >= 2 ? 1 : 0; // A CSS triangle is only a border.
    const [minX, maxX] = [Math.max(Math.ceil(box.left + inset * left), 0), Math.min(box.right - inset * right, innerWidth)];
    const [minY, maxY] = [Math.max(Math.ceil(box.top + inset * top), 0), Math.min(box.bottom - inset * bottom, innerHeight)];
    if (maxX - minX < 1 || maxY - minY < 1) return [];
    return fractions.map(({ x, y }) => ({ x: Math.floor(minX + (maxX - minX) * x), y: Math.floor(minY + (maxY - minY) * y) }));
  });
}

/** The innermost element at a point, through shadow roots. @param {number} x @param {number} y */
export function getElementAtPoint(x, y) {
  let hit = Document.prototype.elementFromPoint.call(document, x, y);
  while (hit) {
    const inner = getShadowRoot(hit)?.elementFromPoint(x, y);
    if (!inner || inner === hit || dom.root(inner) !== getShadowRoot(hit)) break;
    hit = inner;
  }
  return hit;
}

/**
 * Whether a click on hit activates el: directly, through a nested control, or not at all.
 * @param {Element} hit @param {Element} el @returns {"direct" | "nested" | ""}
 */
export function classifyHit(hit, el) {
  const path = [...getFlatTreeAncestors(hit), hit];
  for (const target of [el, ...getLabels(el), getWidgetBox(el) ?? el]) {
    const index = path.indexOf(target);
    if (index < 0) continue;
    const nested = path.slice(index + 1).find((inner) => dom.matches(inner, nestedControlSelector));
    if (!nested || (target === el && isPrimaryControl(nested, el))) return "direct";
    return target === el ? "nested" : "";
  }
  // Text that is slotted into a control belongs to the control's host, and an icon may pass clicks to its button.
  if (!getFlatTreeAncestors(el).includes(hit)) return "";
  const slotted = getShadowRoot(hit) && Element.prototype.querySelector.call(el, "slot");
  return slotted || dom.matches(hit, nestedControlSelector) ? "direct" : "";
}

/** Whether wrapper only wraps control, as a tab wraps its link. @param {Element} control @param {Element} wrapper */
function isPrimaryControl(control, wrapper) {
  const [inner, outer] = [control, wrapper].map(dom.box);
  if (inner.width * inner.height >= 0.8 * outer.width * outer.height) return true;
  const name = (dom.attribute(wrapper, "aria-label") ?? getRenderedText(wrapper)).trim();
  return name !== "" && name === getRenderedText(control).trim();
}

/** Describes the outermost ancestor of hit that does not contain el. @param {Element} hit @param {Element} el @returns {HitTestResult} */
function describeObstruction(hit, el) {
  const ancestors = new Set(getFlatTreeAncestors(el));
  const overlay = [...getFlatTreeAncestors(hit), hit].find((ancestor) => !ancestors.has(ancestor));
  if (!overlay) return { actionability: "noPointerEvents" };
  const name = dom.attribute(overlay, "id");
  return { actionability: "obscured", overlay: { id: getElementId(overlay), tag: dom.tag(overlay) + (name ? `#${name}` : ""), text: getTextPreview(overlay) } };
}

/** Returns the ids whose elements are visible. @param {number[]} ids */
export function filterVisible(ids) {
  return ids.filter((id) => {
    const el = resolveElementId(id);
    // The options of a closed list have no box, and are as visible as the list.
    const shown = el instanceof HTMLOptionElement && !el.hidden ? el.closest("select") : el;
    return shown && [shown, ...getLabels(shown)].some(isElementVisible);
  });
}

/** @param {Element} el */
function isElementVisible(el) {
  const ancestors = computeAncestorVisibility(el);
  return ancestors !== undefined && Boolean(computeVisibility(el, dom.tag(el), ancestors)?.isVisible()) && getClickTargets(el).length > 0;
}
