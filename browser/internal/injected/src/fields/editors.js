// Code editors and terminals, which take input in a hidden element and render their content in another.

import { dom } from "../dom/accessors.js";
import { memoizePerCall } from "../dom/memoize.js";
import { getFlatTreeAncestors, walkTree } from "../dom/traversal.js";
import { computeAncestorVisibility, computeVisibility } from "../visibility/visibility.js";

/**
 * @typedef {object} Editor
 * @property {Element} input the element that takes the focus
 * @property {Element} view the element that renders the content
 * @property {boolean} hasValue whether the content is a form value. That of a terminal or a read-only viewer is page text.
 */

const inputSelector = ":is(textarea,[role=textbox]:not(input,[contenteditable])):not([aria-hidden=true],[tabindex='-1'])";
/** The width and height in pixels below which a box cannot display text. */
const [minTextWidth, minTextHeight] = [20, 5];

const getEditorCache = memoizePerCall(() => /** @type {Map<Node, Map<Element, Editor>>} */ (new Map()));

/** Returns the editor of which el is the input, the view or a decoration, such as a gutter. @param {Element} el */
export function getEditor(el) {
  const root = dom.root(el);
  let editors = getEditorCache().get(root);
  if (!editors) getEditorCache().set(root, (editors = new Map(dom.isConnected(el) ? [...dom.all(root, inputSelector)].flatMap(listEditorParts) : [])));
  return editors.size > 0 ? editors.get(el) : undefined;
}

/** Whether el renders the value of an editor. @param {Element} el */
export function isEditorView(el) {
  const editor = getEditor(el);
  return editor?.view === el && editor.hasValue;
}

/** Whether the box of el is large enough for text. @param {Element} el */
export function canDisplayText(el) {
  const { width, height } = dom.box(el);
  return width >= minTextWidth && height >= minTextHeight;
}

/** Whether el is rendered, but cannot display its own text. @param {Element} el */
export function isHiddenInput(el) {
  const { position, opacity } = getComputedStyle(el);
  if (position !== "absolute" || !dom.rendered(el, { visibilityProperty: true })) return false;
  const parent = el.parentElement;
  const isClipped = parent !== null && getComputedStyle(parent).overflow === "hidden" && !canDisplayText(parent);
  return isClipped || opacity === "0" || !canDisplayText(el) || Boolean(Reflect.get(el, "editContext"));
}

/** @param {Element} input @returns {[Element, Editor][]} */
function listEditorParts(input) {
  const ancestors = isHiddenInput(input) ? getFlatTreeAncestors(input).slice(-3) : [];
  const container = ancestors.findLast(canDisplayText);
  if (!container || dom.matches(container, "html,body,main,form")) return [];
  // A spam trap is a hidden textarea too, but has neither of these.
  if (dom.attribute(input, "spellcheck") !== "false" && getComputedStyle(container).cursor !== "text") return [];
  const siblings = [...container.children].filter((child) => child !== input && !ancestors.includes(child));
  /** @param {Element} el */
  const getArea = (el) => dom.box(el).width * dom.box(el).height;
  const [view] = siblings.toSorted((a, b) => getArea(b) - getArea(a));
  if (!view) return [];
  const hasValue = /^(div|pre)$/.test(dom.tag(view)) && !dom.matches(input, "[aria-multiline=false],[readonly]") && !view.querySelector("input,select,textarea,label");
  const editor = { input, view, hasValue };
  const decorations = siblings.filter((el) => dom.matches(el, "[aria-hidden=true],.minimap"));
  return [input, view, ...decorations].map((el) => [el, editor]);
}

/** Returns the lines that view renders. An editor may position them in any order, and omit blank ones. @param {Element} view */
export function getEditorText(view) {
  const ancestorVisibility = computeAncestorVisibility(view);
  if (ancestorVisibility === undefined) return "";
  /** @type {Map<Element, string>} */
  const textByLine = new Map();
  walkTree(view, ancestorVisibility, {
    enter(el, tag, parent) {
      const isLineNumber = dom.attribute(el, "aria-hidden") === "true" && /number|gutter/i.test(dom.attribute(el, "class") ?? "");
      return isLineNumber ? null : computeVisibility(el, tag, parent);
    },
    text(text, parent) {
      if (!parent || (text.trim() !== "" && !parent.isTextVisible())) return;
      const line = parent.getInclusiveAncestors().find(({ el, display }) => dom.tag(el) !== "span" && !display.startsWith("inline"))?.el ?? view;
      textByLine.set(line, (textByLine.get(line) ?? "") + text.replaceAll("\u00a0", " ").replaceAll("\u200b", ""));
    },
    leave() {},
  });
  const lines = [...textByLine].filter(([, text]) => text.trim() !== "").map(([el, text]) => ({ box: dom.box(el), text })).toSorted((a, b) => a.box.top - b.box.top);
  const lineHeight = Math.max(minTextHeight, Math.min(...lines.map(({ box }) => box.height)));
  return lines.map(({ box, text }, i) => {
    const blankLineCount = i === 0 ? 0 : Math.round((box.top - lines[i - 1].box.bottom) / lineHeight);
    return "\n".repeat(Math.min(Math.max(blankLineCount, 0), 100)) + text;
  }).join("\n");
}
