// Serializes the flat tree: shadow roots are expanded inline, URLs are absolute, and
// field values that the access does not cover are omitted.

import { createWordSet, dom } from "../dom/accessors.js";
import { getElementId, resolveElementId } from "../dom/ids.js";
import { createScanResult, hasDocument, ShadowHostCollector } from "../dom/shadow.js";
import { walkTree } from "../dom/traversal.js";
import { describeLayout } from "../extract/layout.js";
import { attributeRevealsValue, canReadValue, getEnclosingField, isFieldByMarkup, isReadableEditorView } from "../fields/fields.js";
import { isSensitiveAttribute } from "../fields/sensitive.js";
import { minBoxSize } from "../visibility/bounds.js";
import { computeAncestorVisibility, computeVisibility, nonRenderedTags, opaqueTags } from "../visibility/visibility.js";
import { getGeneratedText } from "./generated.js";
import { getBoundaryRecord } from "./text-rules.js";
/** @import { ScanResult } from "../dom/shadow.js" */
/** @import { Visitor } from "../dom/traversal.js" */
/** @import { ValueAccess } from "../fields/fields.js" */
/** @import { ElementVisibility } from "../visibility/visibility.js" */

/**
 * @typedef {object} MarkupOptions
 * @property {ValueAccess} access
 * @property {boolean} visibleOnly keep only visible content, with few attributes and no form values
 * @property {string} [collapsed] with visibleOnly, selects hidden content to keep
 */

const voidTags = createWordSet("area base br col embed hr img input link meta source track wbr");
const urlAttributes = createWordSet("href src action poster");
const contentAttributes = createWordSet("href src alt title class id role colspan rowspan start datetime lang data-lang data-language");
const inlineTags = createWordSet("span b i em strong small label button font");
const plainPathPattern = /^(?:\/[\w-][\w.-]*)+\/?$/;
/** HTML parsers reject much deeper nesting. */
const maxMarkupDepth = 200;

/** @typedef {{visibility: ElementVisibility | null, end: string, depth: number, raw: boolean, isRevealed?: boolean}} OpenTag */

/** @implements {Visitor<OpenTag>} */
class MarkupSerializer {
  /** The HTML before, between and after the frames. */
  pieces = [""];
  /** The document's base URL and its origin. @type {{base: string, origin: string | undefined} | null} */
  urlBase = null;
  /** @type {number[]} */
  frames = [];
  hosts = new ShadowHostCollector();

  /** @param {MarkupOptions} options */
  constructor(options) {
    this.options = options;
  }

  /** @param {string} html */
  write(html) {
    this.pieces[this.pieces.length - 1] += html;
  }

  /** @param {Element} el @param {string} tag @param {OpenTag} parent @returns {OpenTag | null} */
  enter(el, tag, parent) {
    const { visibleOnly, access, collapsed } = this.options;
    if (visibleOnly && collapsed && (parent.isRevealed || dom.matches(el, collapsed))) return this.enterCollapsed(el, tag, parent);
    const visibility = visibleOnly ? computeVisibility(el, tag, parent.visibility) : null;
    if (visibility || !visibleOnly) this.hosts.addVisible(el, tag);
    else this.hosts.addHidden(el, parent.visibility);
    const names = dom.attributeNames(el);
    const field = isFieldByMarkup(el, tag, names) && !isReadableEditorView(el, access);
    if (visibleOnly && (!visibility || field || (opaqueTags.has(tag) && !(visibility.isVisible() && visibility.width >= minBoxSize)))) return null;

    if ((visibleOnly || parent.depth === 0) && /^(i?frame|object)$/.test(tag) && hasDocument(el)) return this.addFrame(el);
    const name = visibleOnly && visibility ? getLayoutTag(tag, visibility.display, parent.depth) : tag;
    const isValueDenied = field && !canReadValue(el, access);
    if (name) this.write(`<${name}${visibility ? serializeLayout(visibility.style) : ""}${names.length > 0 ? this.serializeAttributes(el, tag, names, isValueDenied) : ""}>`);
    const end = name && !voidTags.has(name) ? `</${name}>` : "";
    // With scripts on, the content of <noscript> is unparsed text, in which values cannot be found.
    if ((isValueDenied && tag !== "select") || tag === "noscript" || (visibleOnly && opaqueTags.has(tag))) {
      this.write(end);
      return null;
    }
    this.writeGeneratedText(visibility, "::before");
    return { visibility, end, depth: parent.depth + 1, raw: tag === "script" || tag === "style" };
  }

  /** Enters an element of content that a reader can expand, and which has no box to test. @param {Element} el @param {string} tag @param {OpenTag} parent @returns {OpenTag | null} */
  enterCollapsed(el, tag, parent) {
    const names = dom.attributeNames(el);
    const style = getComputedStyle(el);
    const isHidden = style.display === "none";
    if (nonRenderedTags.has(tag) || isFieldByMarkup(el, tag, names) || (isHidden && !dom.matches(el, this.options.collapsed ?? ""))) return null;
    this.hosts.addVisible(el, tag);
    if (/^(i?frame|object)$/.test(tag) && hasDocument(el)) return this.addFrame(el);
    const name = getLayoutTag(tag, isHidden ? "block" : style.display, parent.depth);
    if (name) this.write(`<${name}${isHidden ? "" : serializeLayout(style)}${this.serializeAttributes(el, tag, names, false)}>`);
    const end = name && !voidTags.has(name) ? `</${name}>` : "";
    if (!opaqueTags.has(tag)) return { visibility: null, end, depth: parent.depth + 1, raw: false, isRevealed: true };
    this.write(end);
    return null;
  }

  /** @param {Element} el */
  addFrame(el) {
    this.frames.push(getElementId(el));
    this.pieces.push("");
    return null;
  }

  /** @param {Element} el @param {string} tag @param {string[]} names @param {boolean} isValueDenied */
  serializeAttributes(el, tag, names, isValueDenied) {
    const select = tag === "option" ? Element.prototype.closest.call(el, "select") : null;
    const isSelectionDenied = select && !canReadValue(select, this.options.access);
    let html = "";
    for (const name of names) {
      if (this.options.visibleOnly ? !contentAttributes.has(name) : name === "srcdoc") continue;
      if ((isValueDenied && attributeRevealsValue(el, name)) || (isSelectionDenied && name.endsWith("selected"))) continue;
      let value = dom.attribute(el, name) ?? "";
      if (!this.options.access.sensitive && isSensitiveAttribute(name, value)) continue;
      if (urlAttributes.has(name)) value = this.resolveUrl(value, el);
      if (this.options.visibleOnly && urlAttributes.has(name) && /^(data|javascript):/.test(value)) continue;
      html += ` ${name}="${escapeMarkup(value).replaceAll('"', "&quot;")}"`;
    }
    return html;
  }

  /** URL parsing is slow, and a plain path needs none. @param {string} link @param {Element} el */
  resolveUrl(link, el) {
    const { base, origin } = (this.urlBase ??= { base: dom.baseURI(el), origin: /^https?:\/\/[^/]+/.exec(dom.baseURI(el))?.[0] });
    return origin && plainPathPattern.test(link) ? origin + link : (URL.parse(link, base)?.href ?? link);
  }

  /** @param {string} text @param {OpenTag} parent */
  text(text, parent) {
    const isRevealed = parent.isRevealed || (this.options.collapsed && parent.visibility?.isCollapsed);
    if (this.options.visibleOnly && !isRevealed && text.trim() !== "" && !parent.visibility?.isTextVisible()) return;
    this.write(parent.raw ? text : escapeMarkup(text));
  }

  /** @param {OpenTag} open */
  leave(open) {
    this.writeGeneratedText(open.visibility, "::after");
    this.write(open.end);
  }

  /** Omits decoration, such as the backticks around code, which Markdown has its own syntax for. @param {ElementVisibility | null} visibility @param {"::before" | "::after"} pseudo */
  writeGeneratedText(visibility, pseudo) {
    const text = visibility ? getGeneratedText(visibility, pseudo) : "";
    if (/[\p{L}\p{N}\p{Sc}]/u.test(text)) this.write(escapeMarkup(text));
  }
}

/** Returns the tag that conveys the element's layout to the Markdown converter, or "" for none. @param {string} tag @param {string} display @param {number} depth */
function getLayoutTag(tag, display, depth) {
  const isBlock = getBoundaryRecord(display) === "b";
  if (depth > maxMarkupDepth) return isBlock ? "br" : "";
  if (tag === "html" || tag === "body" || tag === "frameset" || tag.includes("-") || (isBlock && inlineTags.has(tag))) return isBlock ? "div" : "span";
  return tag;
}

/** Returns the style attribute from which Go's text rules separate an inline element from its neighbors. @param {CSSStyleDeclaration} style */
function serializeLayout(style) {
  const layout = describeLayout(style);
  return layout.startsWith("display:inline") && layout !== "display:inline" ? ` style="${layout}"` : "";
}

/** @param {string} text */
function escapeMarkup(text) {
  return /[&<>]/.test(text) ? text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;") : text;
}

/** @param {Element} root @param {MarkupOptions} options */
export function walkMarkup(root, options) {
  const serializer = new MarkupSerializer(options);
  const isRevealed = Boolean(options.visibleOnly && options.collapsed && Element.prototype.closest.call(root, options.collapsed));
  const ancestorVisibility = options.visibleOnly && !isRevealed ? computeAncestorVisibility(root) : null;
  const field = getEnclosingField(root) ?? root;
  const isValueDenied = field !== root && (options.visibleOnly || !canReadValue(field, options.access));
  if (!isValueDenied && ancestorVisibility !== undefined) walkTree(root, { visibility: ancestorVisibility, end: "", depth: 0, raw: false, isRevealed }, serializer);
  return serializer;
}

/**
 * The result text is a JSON summary and the HTML pieces, separated by NUL.
 * @param {MarkupOptions & {root: number}} request
 * @returns {ScanResult}
 */
export function readMarkup(request) {
  const root = request.root ? resolveElementId(request.root) : dom.documentElement(document);
  if (!root) return `${JSON.stringify({ detached: request.root !== 0 })}\0`;
  const { pieces, frames, hosts } = walkMarkup(root, request);
  const summary = JSON.stringify({ frames, title: dom.title(document).toWellFormed() });
  return createScanResult([summary, ...pieces.map((piece) => piece.toWellFormed().replaceAll("\0", "\ufffd"))].join("\0"), hosts.takeCandidates());
}
