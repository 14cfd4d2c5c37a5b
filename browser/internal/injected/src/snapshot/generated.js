// Text that ::before and ::after generate. Resolving their style for every element would
// double the cost of a traversal, so the style sheets select the candidates.

import { dom } from "../dom/accessors.js";
import { memoizePerCall } from "../dom/memoize.js";
import { minBoxSize } from "../visibility/bounds.js";
import { readEffects } from "../visibility/paint.js";
import { ElementVisibility, opaqueTags } from "../visibility/visibility.js";

/** @typedef {"::before" | "::after"} PseudoElement */

/** The candidates for a style sheet of another origin, whose rules cannot be read. */
const fallbackSelector = ":empty,label";
/** A pseudo-element has no measurable box. One with a larger offset, in pixels, counts as out of view. */
const maxOffset = 200;
const stringPattern = /"((?:[^"\\]|\\.)*)"/g;

/** @type {WeakMap<CSSStyleSheet, {ruleCount: number, selectors: string[]}>} */
const selectorsBySheet = new WeakMap();
const getSelectorCache = memoizePerCall(() => /** @type {Map<Node, string>} */ (new Map()));

/** Returns the selectors of the elements for which sheet may generate text. @param {CSSStyleSheet} sheet @returns {string[]} */
function getSheetSelectors(sheet) {
  let rules;
  try {
    rules = sheet.cssRules;
  } catch {
    return [fallbackSelector];
  }
  let cached = selectorsBySheet.get(sheet);
  if (cached?.ruleCount !== rules.length) selectorsBySheet.set(sheet, (cached = { ruleCount: rules.length, selectors: collectSelectors(rules, "", []) }));
  return cached.selectors;
}

/** @param {CSSRuleList} rules @param {string} parentSelector @param {string[]} selectors */
function collectSelectors(rules, parentSelector, selectors) {
  for (let i = 0, rule; (rule = rules.item(i)); i++) {
    let selector = parentSelector;
    if (rule instanceof CSSStyleRule) {
      selector = parentSelector ? rule.selectorText.replaceAll("&", `:is(${parentSelector})`) : rule.selectorText;
      if (/::(before|after)/.test(selector) && (/(attr|var)\(/.test(rule.style.content) || parseContent(rule.style.content))) {
        selectors.push(selector.replace(/(^|[\s>+~,])::(before|after)/g, "$1*").replace(/::(before|after)/g, ""));
      }
    } else if (rule instanceof CSSImportRule && rule.styleSheet) selectors.push(...getSheetSelectors(rule.styleSheet));
    if ("cssRules" in rule) collectSelectors(/** @type {CSSRuleList} */ (rule.cssRules), selector, selectors);
  }
  return selectors;
}

/** Whether a rule may generate text for el. @param {Element} el */
export function mayGenerateText(el) {
  const root = dom.root(el);
  let selector = getSelectorCache().get(root);
  if (selector === undefined) {
    const sheets = dom.isConnected(el) ? dom.styleSheets(root) : [];
    const selectors = [...new Set(sheets.flatMap(getSheetSelectors))];
    getSelectorCache().set(root, (selector = selectors.length > 0 ? `:is(${selectors.join()})` : ""));
  }
  return selector !== "" && dom.matches(el, selector);
}

/** Returns the text of a content value, or its alternative text. Icon glyphs and counters have none. @param {string} content */
function parseContent(content) {
  if (!content.includes('"') || /(counters?|url|image-set)\(/.test(content.replace(stringPattern, ""))) return "";
  const tokens = [...content.matchAll(/"((?:[^"\\]|\\.)*)"|\//g)];
  const text = tokens.slice(tokens.findIndex(([token]) => token === "/") + 1).map(([, string]) => string).join("")
    .replace(/\\([\da-f]{1,2}) |\\(.)/g, (_, code, character) => (code ? " " : character)).replace(/[\p{Co}\p{Cf}]/gu, "");
  return text.trim() === "" ? "" : text;
}

/** Returns the text that pseudo adds to the accessible name of el. @param {Element} el @param {PseudoElement} pseudo */
export function getGeneratedName(el, pseudo) {
  const { content, display, visibility } = getComputedStyle(el, pseudo);
  const text = display === "none" || visibility !== "visible" ? "" : parseContent(content);
  return text && display !== "inline" ? ` ${text} ` : text;
}

/** Returns the visible text that pseudo generates in an element. @param {ElementVisibility} host @param {PseudoElement} pseudo */
export function getGeneratedText(host, pseudo) {
  const { el, tag } = host;
  if (opaqueTags.has(tag) || !mayGenerateText(el)) return "";
  const style = getComputedStyle(el, pseudo);
  // Alternative text is not drawn.
  const text = style.content.includes('" / "') ? "" : getGeneratedName(el, pseudo);
  if (!text || !host.isVisible() || mayBeOutOfView(style)) return "";
  const visibility = new ElementVisibility(el, tag, style, "inline", host);
  visibility.effects = readEffects(el, style);
  [visibility.width, visibility.height] = [host.width, host.height];
  return visibility.isTextVisible() ? text : "";
}

/** @param {CSSStyleDeclaration} style */
function mayBeOutOfView(style) {
  if (style.clip !== "auto" || style.clipPath !== "none" || style.scale !== "none" || style.contentVisibility === "hidden") return true;
  if (style.overflow !== "visible" && [style.width, style.height].some((size) => parseFloat(size) < minBoxSize)) return true;
  const { a, b, c, d, e, f } = new DOMMatrix(style.transform.includes("%") ? "none" : style.transform);
  const offsets = [style.left, style.top, style.marginLeft, style.marginTop, style.paddingLeft, style.textIndent, ...style.translate.split(" ")].map(parseFloat);
  return Math.abs(a * d - b * c) < 0.25 || [e, f, ...offsets].some((offset) => Math.abs(offset) > maxOffset);
}
