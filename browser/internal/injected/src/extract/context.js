// The state of one extraction, and selector matching within it.

import { createElementWalker, dom } from "../dom/accessors.js";
import { shared } from "../shared.js";
/** @import { MatchRequest } from "./page.js" */
/** @import { Selection } from "./select.js" */
/** @import { ValueAccess } from "../fields/fields.js" */

/**
 * @typedef {object} ExtractionContext
 * @property {Document} doc
 * @property {string} baseURL
 * @property {string} collapsed
 * @property {boolean} isRendered whether styles apply
 * @property {boolean} visibleOnly whether to omit text that draws no pixel
 * @property {boolean} hasFields
 * @property {(Document | ShadowRoot)[]} roots
 * @property {ValueAccess} access
 * @property {Set<string>} authorizedSelectors selectors known to reveal no field value
 * @property {Map<Selection, XPathExpression>} expressions those that are authorized
 * @property {string[]} testedTexts what they can test, which Go checks for secrets
 */

/** Aborts the extraction with an error code that Go handles. @param {string} error @param {string} detail @returns {never} */
export function abortExtraction(error, detail = "") {
  throw new DOMException(detail, `glass:${error}`);
}

/** Returns the library's exports, or aborts so that Go loads the library and retries. */
export function requireLibrary() {
  return shared.library ?? abortExtraction("library");
}

/** @param {Document} doc @param {MatchRequest} request @returns {ExtractionContext} */
export function createContext(doc, { access, collapsed, source, visibleOnly }) {
  /** @type {(Document | ShadowRoot)[]} */
  const roots = [doc];
  const isRendered = doc === document;
  for (const root of roots) {
    const walker = createElementWalker(root);
    for (let el; (el = /** @type {Element | null} */ (walker.nextNode())); ) if (el.shadowRoot instanceof ShadowRoot) roots.push(el.shadowRoot);
  }
  const hasFields = doc.designMode === "on" || roots.some((root) => root.querySelector("input,textarea,select,[contenteditable],[role]"));
  const baseURL = source ? (URL.parse(doc.querySelector("base[href]")?.getAttribute("href") ?? "", source.url)?.href ?? source.url) : dom.baseURI(doc);
  return { doc, baseURL, collapsed, isRendered, hasFields, roots, access, visibleOnly: visibleOnly && isRendered, authorizedSelectors: new Set(), expressions: new Map(), testedTexts: [] };
}

/** Aborts unless the access covers the value of field. @param {ExtractionContext} context @param {Element} field */
export function requireAccess(context, field) {
  if (!requireLibrary().canReadValue(field, context.access)) abortExtraction(requireLibrary().isSensitive(field) ? "sensitive" : "ordinary");
}

/**
 * Matches a selector under a node, and in the open shadow roots there.
 * @param {ExtractionContext} context @param {Document | Element} scope @param {Pick<Selection, "selector" | "isUnchecked" | "leavesScope">} selection @returns {Element[]}
 */
export function findAll(context, scope, { selector, isUnchecked, leavesScope }) {
  if (context.hasFields && !isUnchecked && !context.authorizedSelectors.has(selector)) authorizeSelector(context, selector);
  if (leavesScope && scope instanceof Element) return findFromParent(scope, selector);
  const matches = [...(scope instanceof Element ? Element : Document).prototype.querySelectorAll.call(scope, selector)];
  for (let i = 1; i < context.roots.length; i++) {
    if (containsShadowRoot(scope, context.roots[i])) for (const el of context.roots[i].querySelectorAll(selector)) matches.push(el);
  }
  return matches;
}

/** querySelectorAll returns only descendants, so a selector for siblings runs on the parent. @param {Element} scope @param {string} selector */
function findFromParent(scope, selector) {
  const parent = /** @type {Element | Document | ShadowRoot} */ (dom.parent(scope));
  let position = 0;
  for (let node = /** @type {Node} */ (dom.firstChild(parent)); node !== scope; node = /** @type {Node} */ (dom.nextSibling(node))) if (node instanceof Element) position++;
  const child = `${parent instanceof ShadowRoot ? ":host" : ":scope"} > :nth-child(${position + 1})`;
  const anchored = selector.replace(/"[^"]*"|'[^']*'|:scope/g, (token) => (token === ":scope" ? child : token));
  return [...(parent instanceof Element ? Element.prototype.querySelectorAll.call(parent, anchored) : dom.all(parent, anchored))];
}

/** @param {Node} ancestor @param {Node} root */
function containsShadowRoot(ancestor, root) {
  for (; root instanceof ShadowRoot; root = root.host.getRootNode()) if (Node.prototype.contains.call(ancestor, root.host)) return true;
  return false;
}

/** Aborts if selector tests a field value that the access does not cover. @param {ExtractionContext} context @param {string} selector */
function authorizeSelector(context, selector) {
  const { error } = requireLibrary().queryElements(selector, context.roots, context.access);
  if (error) abortExtraction(error, selector);
  context.authorizedSelectors.add(selector);
}
