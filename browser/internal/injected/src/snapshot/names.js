// Accessible names, after the accname algorithm, with one difference: a field's value is never part of a name.

import { dom } from "../dom/accessors.js";
import { memoizePerCall } from "../dom/memoize.js";
import { walkTree } from "../dom/traversal.js";
import { getEnclosingField, isField } from "../fields/fields.js";
import { nonRenderedTags } from "../visibility/visibility.js";
import { getGeneratedName, mayGenerateText } from "./generated.js";

/** Bounds the invisible text that a page can put in a name. */
export const maxNameLength = 400;

const getLabelCache = memoizePerCall(() => /** @type {Map<Node, Map<Element, HTMLLabelElement[]>>} */ (new Map()));

/** Like `control.labels`, which would search the whole tree for each control. @param {Element} control */
export function getLabels(control) {
  const root = dom.root(control);
  let labels = getLabelCache().get(root);
  if (!labels) {
    const all = [...dom.all(root, "label")].filter((label) => label instanceof HTMLLabelElement);
    labels = Map.groupBy(all, (label) => label.control ?? label);
    getLabelCache().set(root, labels);
  }
  return labels.get(control) ?? [];
}

/** Returns the name from ARIA attributes, labels or alt, ignoring content. @param {Element} el @param {string} tag @param {boolean} hasAria */
export function getAuthorName(el, tag, hasAria) {
  const aria = hasAria ? getAriaName(el) : "";
  if (aria) return aria;
  switch (tag) {
    case "input":
    case "select":
    case "textarea":
    case "button":
    case "progress":
    case "meter":
    case "output":
      return getLabels(el).map(getTextAlternative).join(" ").trim();
    case "fieldset":
    case "table": {
      const caption = Element.prototype.querySelector.call(el, tag === "table" ? ":scope > caption" : ":scope > legend");
      return caption && dom.rendered(caption, { visibilityProperty: true, opacityProperty: true }) ? getTextAlternative(caption) : "";
    }
    case "img":
    case "area":
      return dom.attribute(el, "alt") ?? dom.attribute(el, "title") ?? "";
    default:
      return "";
  }
}

/** @param {Element} el */
function getAriaName(el) {
  const ids = dom.attribute(el, "aria-labelledby")?.split(/\s+/, 20) ?? [];
  const parts = ids.map((id) => dom.byId(dom.root(el), id)).map((label) => (label ? getTextAlternative(label) : ""));
  return parts.join(" ").trim() || (dom.attribute(el, "aria-label")?.trim() ?? "");
}

/** Returns a name for a control with no visible text and no author name. @param {Element} el @param {boolean} usesContent */
export function getFallbackName(el, usesContent) {
  const candidates = ["alt", "title", "placeholder", "aria-placeholder"].map((name) => dom.attribute(el, name)?.trim());
  return ((usesContent && getTextAlternative(el)) || candidates.find(Boolean)) ?? "";
}

/** Computes the text alternative of the content of root. @param {Element} root */
function getTextAlternative(root) {
  if (getEnclosingField(root)) return "";
  // An element that is referred to as a label counts even when it is hidden.
  const skipsHidden = dom.rendered(root, { visibilityProperty: true });
  let text = "";
  walkTree(root, "", {
    enter(el, tag) {
      if (text.length > maxNameLength || isField(el) || (nonRenderedTags.has(tag) && tag !== "title")) return null;
      // The options of a popup are not part of the name of the control that contains it.
      if (el !== root && /^(listbox|menu)$/.test(dom.attribute(el, "role") ?? "")) return null;
      const { display, visibility } = getComputedStyle(el);
      const hidden = (display === "none" && tag !== "title") || visibility !== "visible" || dom.attribute(el, "aria-hidden") === "true";
      if (hidden && skipsHidden && el !== root) return null;
      const label = dom.attribute(el, "aria-label")?.trim() || (tag === "img" && (dom.attribute(el, "alt") ?? dom.attribute(el, "title")));
      const separator = label || tag === "br" || (display !== "inline" && display !== "contents") ? " " : "";
      text += label ? ` ${label} ` : separator;
      if (label) return null;
      if (!mayGenerateText(el)) return separator;
      text += getGeneratedName(el, "::before");
      return getGeneratedName(el, "::after") + separator;
    },
    text(data) {
      if (text.length <= maxNameLength) text += data.replace(/\s+/g, " ");
    },
    leave(suffix) {
      text += suffix;
    },
  });
  return text.trim();
}

/** Truncates name at a word boundary, so that masking still matches the remainder. @param {string} name @param {number} length */
export function truncateName(name, length) {
  if (name.length <= length) return name;
  let end = length;
  while (end > 0 && /[!-~]/.test(name[end - 1])) end--;
  while (end > 0 && /[\d -]/.test(name[end - 1])) end--;
  return `${name.slice(0, end)}\u2026`;
}
