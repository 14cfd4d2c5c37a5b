// Finds elements by their visible text.

import { dom } from "../dom/accessors.js";
import { getElementId } from "../dom/ids.js";
import { walkTree } from "../dom/traversal.js";
import { getEnclosingField, isField } from "../fields/fields.js";
import { computeAncestorVisibility, computeVisibility, hasVisibleText } from "../visibility/visibility.js";
import { truncateName } from "./names.js";
import { getBoundaryRecord } from "./text-rules.js";

/**
 * @typedef {object} Match
 * @property {Element} el
 * @property {boolean} exact whether it is the element's whole text
 * @property {boolean} [isPartOfWord] whether it starts or ends inside a word
 * @property {string} [context] the surrounding text, for Go to check that the match is not masked
 */

const maskingContextLength = 300;
/** Two characters of one word. Scripts from Thai onwards include those that put no space between words. */
const wordPairPattern = /^[[\p{L}\p{N}]&&[\0-\u0dff]]{2}$/v;

/** Collects the visible text of a traversal, and the span of each element in it. */
export class TextSearch {
  /** @type {string[]} */
  #parts = [];
  /** In the order that elements close. @type {{el: Element, start: number, end: number}[]} */
  #spans = [];
  #afterSpace = true;
  length = 0;

  /** @param {string} text */
  add(text) {
    const normalized = this.#afterSpace ? normalizeText(text).trimStart() : normalizeText(text);
    if (normalized === "") return;
    this.#parts.push(normalized);
    this.length += normalized.length;
    this.#afterSpace = normalized.endsWith(" ");
  }

  /** @param {Element} el @param {number} start */
  close(el, start) {
    if (start < this.length) this.#spans.push({ el, start, end: this.length });
  }

  /** Returns the innermost element that contains each occurrence of query. @param {string} query @param {boolean} withContext @returns {Match[]} */
  find(query, withContext) {
    const text = this.#parts.join("");
    const needle = normalizeText(query).trim();
    const pattern = new RegExp(needle.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/['\u2019]/g, "['\u2019]") || "(?!)", "gi");
    /** @type {Map<Element, Match>} */
    const matches = new Map();
    const pendingOffsets = [];
    let next = pattern.exec(text);
    for (const { el, start, end } of this.#spans) {
      for (; next && next.index + needle.length <= end; next = pattern.exec(text)) pendingOffsets.push(next.index);
      for (let offset; (offset = pendingOffsets.at(-1) ?? -1) >= start; pendingOffsets.pop()) {
        const exact = end - start <= needle.length + 2 && text.slice(start, end).trim().length === needle.length;
        const context = withContext ? text.slice(Math.max(0, offset - maskingContextLength), offset + needle.length + maskingContextLength) : "";
        const isPartOfWord = !exact && [offset, offset + needle.length].some((index) => wordPairPattern.test(text.slice(Math.max(0, index - 1), index + 1)));
        if (!matches.has(el) || (!matches.get(el)?.exact && !isPartOfWord)) matches.set(el, { el, exact, isPartOfWord, context });
      }
    }
    return [...matches.values()];
  }
}

/** @param {string} text */
export function normalizeText(text) {
  return text.normalize().replace(/\p{Cf}/gu, "").replace(/\s+/g, " ");
}

/** Identifies el for Go, which labels it by its tag and text if it is not in the outline. @param {Element} el */
export function describeElement(el) {
  return { id: getElementId(el), tag: dom.tag(el), text: dom.matches(el, "html,body") ? "" : getTextPreview(el) };
}

/** Returns the start of the visible text of root, for messages. @param {Node} root */
export function getTextPreview(root) {
  if (!(root instanceof Element)) {
    const parent = root instanceof Text ? root.parentElement : null;
    return parent && hasVisibleText(parent) && !getEnclosingField(parent) ? truncateName(normalizeText(dom.text(root) ?? "").trim(), 80) : "";
  }
  const context = getEnclosingField(root) ? undefined : computeAncestorVisibility(root);
  if (context === undefined) return "";
  let text = "";
  walkTree(root, context, {
    enter: (el, tag, parent) => (text.length > 80 || isField(el) ? null : computeVisibility(el, tag, parent)),
    text(data, parent) {
      if (text.length <= 80 && parent?.isTextVisible()) text = (text + data).replace(/\s+/g, " ");
    },
    leave(visibility) {
      if (visibility && getBoundaryRecord(visibility.display)) text += " ";
    },
  });
  return truncateName(text.trim(), 80);
}
