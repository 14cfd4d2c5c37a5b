// Matches the selections of an extraction. Go's package extract documents them, and converts the nodes to values.

import { dom } from "../dom/accessors.js";
import { abortExtraction, findAll, requireAccess, requireLibrary } from "./context.js";
import { encodeMatch } from "./nodes.js";
/** @import { ExtractionContext } from "./context.js" */
/** @import { SelectedNode } from "./nodes.js" */

/**
 * @typedef {object} Selection
 * @property {string} selector
 * @property {boolean} [isXPath]
 * @property {boolean} [all]
 * @property {boolean} [givesCells]
 * @property {boolean} [isOutermost]
 * @property {boolean} [skipsFields]
 * @property {boolean} [isUnchecked]
 * @property {boolean} [leavesScope]
 * @property {"" | "style" | "text" | "source" | "html" | "markdown" | "page" | "json"} content
 * @property {string[]} attributes
 * @property {string} [ancestors]
 * @property {Selection[]} children
 * @property {string[]} testedAttributes
 * @property {boolean} [testsText]
 */

/** An XPath can also give a value instead of a node. @typedef {Node | string | number | boolean} Match */

/** @param {Selection | null} selection */
export function validateSyntax(selection) {
  if (!selection) return;
  try {
    if (selection.isXPath) document.createExpression(selection.selector);
    else new DocumentFragment().querySelector(selection.selector || "*");
  } catch {
    abortExtraction("syntax", (selection.isXPath ? "xpath=" : "") + selection.selector);
  }
  selection.children.forEach(validateSyntax);
}

/** @param {ExtractionContext} context @param {Document | Element} scope @param {Selection | null} selection @returns {SelectedNode[]} */
export function select(context, scope, selection) {
  return selection ? findMatches(context, scope, selection).map((match) => selectChildren(context, match, selection)) : [];
}

/** @param {ExtractionContext} context @param {Match} match @param {Selection} selection */
export function selectChildren(context, match, selection) {
  const node = encodeMatch(context, match, selection);
  if (selection.children.length > 0 && isScope(match)) node.children = selection.children.map((child) => select(context, match, child));
  return node;
}

/** @param {Match} match @returns {match is Document | Element} */
function isScope(match) {
  return match instanceof Element || match instanceof Document;
}

/** @param {ExtractionContext} context @param {Document | Element} scope @param {Selection} selection @returns {Match[]} */
export function findMatches(context, scope, selection) {
  if (selection.content === "json") return /json|text\/plain/.test(context.doc.contentType) ? [context.doc.querySelector("pre")?.textContent ?? ""] : [];
  if (!selection.selector) return [scope];
  /** @type {Match[]} */
  let matches = selection.isXPath ? evaluateXPath(context, scope, selection) : findAll(context, scope, selection);
  if (selection.skipsFields && context.hasFields) matches = matches.filter((match) => !(match instanceof Element && requireLibrary().getEnclosingField(match)));
  if (selection.isOutermost) {
    const matched = new Set(matches);
    matches = matches.filter((match) => match instanceof Element && !hasAncestorIn(match, matched));
  }
  return selection.all ? matches : matches.slice(0, 1);
}

/** @param {Element} el @param {Set<Match>} nodes */
function hasAncestorIn(el, nodes) {
  for (let node = /** @type {Node | null} */ (dom.parent(el)); node; node = node instanceof ShadowRoot ? node.host : dom.parent(node)) if (nodes.has(node)) return true;
  return false;
}

/** Returns the elements whose content a selection reads, and each item in which a field has no match. @param {ExtractionContext} context @param {Document | Element} scope @param {Selection} selection @returns {Element[]} */
export function listReadElements(context, scope, selection) {
  return findMatches(context, scope, selection).flatMap((match) => {
    const el = getElement(match);
    if (!el) return [];
    const lists = isScope(match) ? selection.children.map((child) => listReadElements(context, match, child)) : [];
    if (lists.length === 0 && !selection.content && selection.attributes.length === 0) return [];
    return lists.length === 0 || lists.some((list) => list.length === 0) ? [el, ...lists.flat()] : lists.flat();
  });
}

/** @param {Match} match */
function getElement(match) {
  if (match instanceof Document) return dom.documentElement(match);
  if (match instanceof Attr) return match.ownerElement;
  return match instanceof Element ? match : match instanceof Node ? match.parentElement : null;
}

/** @param {ExtractionContext} context @param {Document | Element} scope @param {Selection} selection @returns {Match[]} */
function evaluateXPath(context, scope, selection) {
  if (!context.expressions.has(selection)) {
    authorizeXPath(context, selection);
    context.expressions.set(selection, context.doc.createExpression(selection.selector));
  }
  const expression = /** @type {XPathExpression} */ (context.expressions.get(selection));
  const result = expression.evaluate(scope, XPathResult.ANY_TYPE);
  if (result.resultType === XPathResult.BOOLEAN_TYPE) return [result.booleanValue];
  if (result.resultType === XPathResult.NUMBER_TYPE) return [result.numberValue].filter(Number.isFinite);
  if (result.resultType === XPathResult.STRING_TYPE) return context.visibleOnly ? abortExtraction("hidden", selection.selector) : [result.stringValue];
  const nodes = expression.evaluate(scope, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
  return Array.from({ length: nodes.snapshotLength }, (_, i) => nodes.snapshotItem(i)).filter((node) => node instanceof Element || node instanceof Attr || node instanceof Text);
}

/** Aborts if the XPath can test a field value that the access does not cover, and records the text that it can test. @param {ExtractionContext} context @param {Selection} selection */
function authorizeXPath(context, { testedAttributes, testsText }) {
  if (!testsText && !context.hasFields) return;
  const elements = [...dom.all(context.doc, "*")];
  const names = testedAttributes.includes("*") ? [...new Set(elements.flatMap((el) => dom.attributeNames(el)))] : testedAttributes;
  if (names.length > 0) findAll(context, context.doc, { selector: names.map((name) => `[${CSS.escape(name)}]`).join() });
  if (!testsText) return;
  for (const el of context.hasFields ? elements : []) {
    if (!(el instanceof HTMLSelectElement) && requireLibrary().isField(el) && dom.text(el)?.trim()) requireAccess(context, el);
  }
  // The source of a frame can hold the values of its fields.
  if (names.includes("srcdoc") && !context.access.sensitive && elements.some((el) => dom.attribute(el, "srcdoc"))) abortExtraction("sensitive");
  context.testedTexts.push(dom.text(dom.documentElement(context.doc)) ?? "", elements.flatMap((el) => names.flatMap((name) => dom.attribute(el, name) ?? [])).join("\n"));
}
