// Lets a name search skip the subtrees of a large page that cannot match.

import { dom } from "../dom/accessors.js";
/** @import { listTrees } from "../dom/shadow.js" */

/** A name from content is a subsequence of that content. Every other name comes from one of these elements. */
const nonContentNameSelector = ":empty,input,select,textarea,button,progress,meter,dialog,[aria-modal],[aria-label],[aria-labelledby],[alt],[placeholder],[aria-placeholder]";
/** Each level rereads all descendant text, hence the limit. */
export const maxPrefilterDepth = 40;

export class NamePrefilter {
  /** Nodes to traverse regardless of their text. @type {Set<Node>} */
  #requiredNodes = new Set();

  /** @param {string} name @param {ReturnType<typeof listTrees>} trees */
  constructor(name, { roots, frames }) {
    this.letters = name.normalize("NFD").toUpperCase().match(/[\p{L}\p{N}]/gu) ?? [];
    const titled = [...dom.all(document, "[title]")].filter((el) => this.#containsLetters(dom.attribute(el, "title")));
    const hosts = roots.filter((root) => root instanceof ShadowRoot).map((root) => root.host);
    for (const el of [...dom.all(document, nonContentNameSelector), ...titled, ...hosts, ...frames]) {
      for (let cursor = /** @type {Node | null} */ (el); cursor && !this.#requiredNodes.has(cursor); cursor = dom.parent(cursor)) this.#requiredNodes.add(cursor);
    }
  }

  /** Whether el or a descendant may have the name. @param {Element} el */
  mayMatch(el) {
    return this.#requiredNodes.has(el) || this.#containsLetters(dom.text(el));
  }

  /** @param {string | null} text */
  #containsLetters(text) {
    const normalized = (text ?? "").normalize("NFD").toUpperCase();
    let cursor = 0;
    return this.letters.every((letter) => (cursor = normalized.indexOf(letter, cursor) + 1) > 0);
  }
}
