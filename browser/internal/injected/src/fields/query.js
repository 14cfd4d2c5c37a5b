// Runs CSS selectors without letting them test field values.

import { dom } from "../dom/accessors.js";
import { attributeRevealsValue, canReadValue, fieldSelector, isEditor, isField } from "./fields.js";
import { isSensitive, isSensitiveAttribute } from "./sensitive.js";
/** @import { ValueAccess } from "./fields.js" */
/** @import { Match } from "../snapshot/text-search.js" */

/**
 * Matches selector in each root, unless the result would reveal a field value that access does not cover.
 * @param {string} selector @param {(Document | ShadowRoot)[]} roots @param {ValueAccess} access
 * @returns {{matches: Match[], error: "" | "syntax" | "ordinary" | "sensitive"}}
 */
export function queryElements(selector, roots, access) {
  // The serialized selector has no escapes or comments that could obscure an attribute test.
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(`${selector}{}`);
  const [rule] = sheet.cssRules;
  if (sheet.cssRules.length !== 1 || !(rule instanceof CSSStyleRule)) return { matches: [], error: "syntax" };
  const canonical = rule.selectorText;
  if (!access.ordinary || !access.sensitive) {
    const probed = roots.flatMap((root) => findProbedFields(canonical, root)).filter((field) => !canReadValue(field, access));
    if (probed.length > 0) return { matches: [], error: probed.some((field) => !isSensitive(field)) ? "ordinary" : "sensitive" };
  }
  if (!access.sensitive && roots.some((root) => testsSensitiveAttribute(canonical, root))) return { matches: [], error: "sensitive" };
  return { matches: roots.flatMap((root) => Array.from(dom.all(root, canonical), (el) => ({ el, exact: true }))), error: "" };
}

/** The fields whose value could change what a selector matches. @param {string} selector @param {Document | ShadowRoot} root */
function findProbedFields(selector, root) {
  const attributes = getTestedAttributes(selector);
  const testsSelection = /:(checked|default)/.test(selector) || attributes.some((name) => name.endsWith("selected"));
  const testsRange = /:(in-range|out-of-range)/.test(selector);
  if (attributes.length === 0 && !testsSelection && !testsRange) return [];
  return [...dom.all(root, fieldSelector)].filter(isField).filter((field) => {
    if (field instanceof HTMLSelectElement ? testsSelection : testsRange) return true;
    if (dom.attributeNames(field).some((name) => attributes.includes(name.toLowerCase()) && attributeRevealsValue(field, name))) return true;
    // The links and images in an editor are part of its value.
    return isEditor(field) && attributes.some((name) => Element.prototype.querySelector.call(field, `[${CSS.escape(name)}]`));
  });
}

/** Whether selector tests an attribute in which some element has a copy of a sensitive value. @param {string} selector @param {Document | ShadowRoot} root */
function testsSensitiveAttribute(selector, root) {
  return getTestedAttributes(selector).some((name) => [...dom.all(root, `[${CSS.escape(name)}]`)].some((el) => isSensitiveAttribute(name, dom.attribute(el, name) ?? "")));
}

/** @param {string} selector */
function getTestedAttributes(selector) {
  return Array.from(selector.matchAll(/\[(?:\*?\|)?((?:\\.|[^\]=~|^$*])+)/g), ([, name]) => name.replaceAll("\\", "").toLowerCase());
}
