// Encodes matched nodes for Go, without what the policy withholds. A tree is a list of tokens:
// "<tag" opens an element, "[tag" one of an XML document, "@name value" is an attribute, "#text"
// a text node, ">" closes an element, and "*" follows the node that matched.

import { createWordSet, dom } from "../dom/accessors.js";
import { abortExtraction, requireAccess, requireLibrary } from "./context.js";
import { describeLayout } from "./layout.js";
/** @import { ExtractionContext } from "./context.js" */
/** @import { Match, Selection } from "./select.js" */
/** @import { ItemLocation } from "./scroll.js" */

/**
 * @typedef {object} SelectedNode
 * @property {string[]} [tokens]
 * @property {string} [attribute]
 * @property {string | number | boolean} [literal]
 * @property {string} [markup]
 * @property {SelectedNode[][]} [children]
 * @property {ItemLocation} [location]
 */

const textlessTags = createWordSet("script style template noscript iframe");
const cellAttributes = ["colspan", "rowspan"];
/** The attributes from which Go derives the layout of an element that is not rendered. */
const layoutAttributes = ["hidden", "style", "open", "type", "role", "contenteditable"];
/** Only a script can nest elements deeper, which would overflow the stack. */
const maxDepth = 1000;

/** @param {ExtractionContext} context @param {Match} match @param {Selection} selection @returns {SelectedNode} */
export function encodeMatch(context, match, selection) {
  if (typeof match !== "object") return { literal: match };
  if (match instanceof Attr) return { ...encodeAttributes(context, /** @type {Element} */ (match.ownerElement), { ...selection, attributes: [match.name] }), attribute: match.name };
  if (match instanceof Text) return encodeTextNode(context, match);
  const el = match instanceof Document ? dom.documentElement(match) : /** @type {Element} */ (match);
  switch (selection.content) {
    case "text":
      return encodeText(context, el, selection.selector);
    case "source":
      return { tokens: [`#${dom.text(el)}`, "*"] };
    case "html":
      return encodeTree(context, el);
    case "markdown":
      return context.isRendered ? { markup: serializeVisibleMarkup(context, el) } : encodeTree(context, el);
    case "page":
      // Go reads a rendered page itself, with its frames.
      return context.isRendered ? {} : encodeTree(context, el);
    default:
      return selection.attributes.length > 0 ? encodeAttributes(context, el, selection) : {};
  }
}

/** @param {ExtractionContext} context @param {Element} el */
function serializeVisibleMarkup({ collapsed }, el) {
  return requireLibrary().walkMarkup(el, { visibleOnly: true, access: { ordinary: false, sensitive: false }, collapsed }).pieces.join("");
}

/** Encodes the flat tree of root with its attributes, hidden or not, and without form values. @param {ExtractionContext} context @param {Element} root @returns {SelectedNode} */
function encodeTree(context, root) {
  const library = context.hasFields ? requireLibrary() : null;
  const enclosingField = library?.getEnclosingField(root);
  if (enclosingField && enclosingField !== root) requireAccess(context, enclosingField);
  /** @type {string[]} */
  const tokens = [];
  /** @param {Element} el @param {number} depth */
  const append = (el, depth) => {
    const isField = library?.isField(el);
    tokens.push(getOpenToken(el, depth));
    for (const name of dom.attributeNames(el)) {
      const value = dom.attribute(el, name) ?? "";
      if (!(isField && library?.attributeRevealsValue(el, name)) && !library?.isSensitiveAttribute(name, value)) tokens.push(`@${name} ${value}`);
    }
    // With scripts on, the content of <noscript> is unparsed markup, in which values cannot be found.
    const hasContent = (!isField || el instanceof HTMLSelectElement) && dom.tag(el) !== "noscript";
    for (const node of hasContent ? listFlatChildren(el) : []) {
      if (node instanceof Text) tokens.push(`#${node.data}`);
      else if (node instanceof Element) append(node, depth + 1);
    }
    tokens.push(">");
  };
  append(root, 0);
  return { tokens: [...tokens, "*"] };
}

/** @param {Element} el */
function listFlatChildren(el) {
  const children = el instanceof HTMLSlotElement ? el.assignedNodes() : [];
  if (children.length > 0) return children;
  for (let node = dom.firstChild(dom.openRoot(el) ?? el); node; node = dom.nextSibling(node)) children.push(node);
  return children;
}

/** @param {Element} el @param {number} depth */
function getOpenToken(el, depth = 0) {
  if (depth > maxDepth) throw new Error(`elements are nested more than ${maxDepth} deep`);
  const isXML = !(el instanceof HTMLElement || el instanceof SVGElement || el instanceof MathMLElement);
  return (isXML ? "[" : "<") + dom.tag(el);
}

/** @param {ExtractionContext} context @param {Element} el @param {Selection} selection @returns {SelectedNode} */
function encodeAttributes(context, el, { attributes, ancestors, content, isUnchecked }) {
  const field = context.hasFields && !isUnchecked && requireLibrary().getEnclosingField(el);
  if (field && (field !== el || attributes.some((name) => requireLibrary().attributeRevealsValue(field, name)))) requireAccess(context, field);
  if (field === el && attributes[0] === "value") return { literal: requireLibrary().getFieldValue(el) };
  const chain = [el];
  if (ancestors) {
    for (let parent; (parent = dom.parent(chain[0])) instanceof Element && (parent = Element.prototype.closest.call(parent, ancestors)); ) chain.unshift(parent);
  }
  const tokens = [];
  for (const current of chain) {
    tokens.push(getOpenToken(current));
    for (const name of attributes) {
      // A frame's source holds the values of its fields.
      const value = name === "srcdoc" ? null : dom.attribute(current, name);
      if (value && context.hasFields && !isUnchecked && !context.access.sensitive && requireLibrary().isSensitiveAttribute(name, value)) abortExtraction("sensitive");
      if (value !== null) tokens.push(`@${name} ${value}`);
    }
  }
  if (content === "style" && context.isRendered) {
    const { display, visibility, cursor } = getComputedStyle(el);
    tokens.push(`@style display:${display};visibility:${visibility};cursor:${cursor}`);
  } else if (content === "style") appendAttributes(tokens, el, layoutAttributes);
  return { tokens: [...tokens, ">", "*"] };
}

/** @param {string[]} tokens @param {Element} el @param {string[]} names */
function appendAttributes(tokens, el, names) {
  for (const name of names) if (dom.attribute(el, name) !== null) tokens.push(`@${name} ${dom.attribute(el, name)}`);
}

/** @param {ExtractionContext} context @param {Text} node @returns {SelectedNode} */
function encodeTextNode(context, node) {
  const parent = /** @type {Element} */ (node.parentElement);
  const field = context.hasFields && requireLibrary().getEnclosingField(parent);
  if (field) requireAccess(context, field);
  const isOmitted = (context.visibleOnly && !requireLibrary().hasVisibleText(parent)) || (context.isRendered && dom.tag(parent) === "noscript");
  return { tokens: [`#${isOmitted ? "" : node.data}`, "*"] };
}

/** @param {ExtractionContext} context @param {Element} el @param {string} selector @returns {SelectedNode} */
function encodeText(context, el, selector) {
  const tag = dom.tag(el);
  const field = context.hasFields && requireLibrary().getEnclosingField(el);
  if (field) requireAccess(context, field);
  if (field === el) return { literal: requireLibrary().getFieldValue(el) };
  // With scripts on, the content of <noscript> is unparsed markup, in which values cannot be found.
  if (tag === "noscript" && context.isRendered) return { literal: "" };
  // These elements are never rendered, so a selector that names their tag asks for their source text.
  const isSourceText = /^(script|title)$/.test(tag) && selector.split(/[\s>+~,/]/).some((compound) => compound.startsWith(tag));
  const tokens = [getOpenToken(el)];
  appendContent(isSourceText ? { ...context, visibleOnly: false } : context, tokens, el, 0);
  tokens.push(">", "*");
  return { tokens };
}

/** Appends the flat tree children of el. @param {ExtractionContext} context @param {string[]} tokens @param {Element} el @param {number} depth */
function appendContent(context, tokens, el, depth) {
  for (const node of listFlatChildren(el)) {
    if (node instanceof Text && (!context.visibleOnly || node.data.trim() === "" || requireLibrary().hasVisibleText(el))) tokens.push(`#${node.data}`);
    if (!(node instanceof Element)) continue;
    const openToken = getOpenToken(node, depth);
    const tag = dom.tag(node);
    const style = context.isRendered ? getComputedStyle(node) : null;
    if ((openToken[0] === "<" && textlessTags.has(tag)) || style?.display === "none" || style?.visibility === "hidden") continue;
    tokens.push(openToken);
    if (style) tokens.push(`@style ${describeLayout(style)}`);
    else appendAttributes(tokens, node, layoutAttributes);
    if (tag === "td" || tag === "th") appendAttributes(tokens, node, cellAttributes);
    if (context.hasFields && requireLibrary().isField(node)) tokens.push("# ");
    else appendContent(context, tokens, node, depth + 1);
    tokens.push(">");
  }
}
