// Finds what a page shows in place of content that has not arrived.

import { dom } from "../dom/accessors.js";

/** @typedef {{element: Element, description: string, isText: boolean}} Placeholder */

/** The description of each kind of placeholder, its selector, and whether it must have no text. @type {[string, string, boolean][]} */
const placeholderKinds = [
  ["an aria-busy element", "[aria-busy=true]", false],
  ["a progress indicator", "progress:indeterminate,[role=progressbar]:not([aria-valuenow],[aria-valuetext])", false],
  ["a Suspense fallback", "template[id^='B:'],template[data-dgst]", false],
  ["a skeleton or spinner", "[class*=skeleton i],[class*=spinner i]", true],
];
const placeholderSelector = placeholderKinds.map(([, selector]) => selector).join();

const loadingWords = "loading|please wait|wird geladen|chargement|cargando|carregando|caricamento|загрузка|加载中|読み込み中|로딩 중";
/** A loading word alone, or a short phrase that starts with a progress verb and ends in an ellipsis. */
const loadingTextPattern = new RegExp(`^(?:(${loadingWords})|(${loadingWords}|fetching|saving|searching|laden|lädt)[\\p{L} ,]{0,30}(?:…|\\.{2,3}))$`, "iu");
const maxLoadingTextLength = 120; // with its indentation

/**
 * Lists the rendered placeholders in root that isRelevant accepts.
 * @param {Document | ShadowRoot} root @param {(el: Element) => boolean} isRelevant
 */
export function findPlaceholders(root, isRelevant) {
  /** @type {Placeholder[]} */
  const placeholders = [];
  for (const match of dom.all(root, placeholderSelector)) {
    const kind = placeholderKinds.find(([, selector, mustBeEmpty]) => dom.matches(match, selector) && !(mustBeEmpty && hasContent(match)));
    const element = match instanceof HTMLTemplateElement ? match.parentElement : match;
    if (kind && element) placeholders.push({ element, description: kind[0], isText: false });
  }
  const walker = Document.prototype.createTreeWalker.call(document, root, NodeFilter.SHOW_TEXT);
  for (let node; (node = /** @type {Text | null} */ (walker.nextNode())); ) {
    const match = node.length <= maxLoadingTextLength && loadingTextPattern.exec(node.data.trim());
    const element = match && node.parentElement;
    // Without an ellipsis, the word may be a title.
    if (!element || dom.text(element)?.trim() !== match[0] || Element.prototype.closest.call(element, match[1] ? "pre,code,a,h1,h2,h3,h4,h5,h6,th" : "pre,code")) continue;
    placeholders.push({ element, description: `the placeholder text "${match[1] ?? match[2]}"`, isText: true });
  }
  return placeholders.filter(({ element }) => isRelevant(element) && dom.rendered(element, { opacityProperty: true, visibilityProperty: true }));
}

/** Whether el has text or a control, as a number input's "spinner" does. @param {Element} el */
function hasContent(el) {
  return dom.text(el)?.trim() !== "" || dom.matches(el, "input,button,a,:has(input,button)");
}

/** @param {Element} el */
export function intersectsViewport(el) {
  const { top, bottom, left, right } = dom.box(el);
  return bottom > Math.max(top, 0) && top < innerHeight && right > Math.max(left, 0) && left < innerWidth;
}
