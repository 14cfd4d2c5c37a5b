// Guesses the purpose of a control that has no accessible name.

import { createWordSet, dom } from "../dom/accessors.js";
import { isSensitiveAttribute } from "../fields/sensitive.js";
import { getTextPreview } from "./text-search.js";

const maxHintLength = 40;
const descriptiveAttributes = ["data-tooltip-content", "data-tooltip", "data-original-title", "data-bs-title", "data-action", "data-command", "data-icon", "data-testid"];
const iconClassPattern = /(?:^|[-_])(?:icon|octicon|codicon|dashicons|glyphicon|fa|bi|mdi|lucide|anticon)[-_]+([a-z][\w-]*)/i;
/** Words that describe the appearance of any control. */
const genericWords = createWordSet(`btn button icon icons ui js svg img link item control container wrapper inner outer root default primary secondary
  small large sm md lg xs fw solid regular light only flex block inline left right active mod css input form field widget corner state`);

/** Splits an identifier into its meaningful words, without generated parts. @param {string} identifier */
function extractWords(identifier) {
  const words = identifier.replace(/([a-z])([A-Z])/g, "$1 $2").toLowerCase().split(/[^a-z\d]+/);
  return words.filter((word) => /^[a-z]{1,15}$/.test(word));
}

/** @param {string} identifier */
function describeIdentifier(identifier) {
  return [...new Set(extractWords(identifier).filter((word) => word.length > 1 && !genericWords.has(word)))].slice(0, 3).join(" ");
}

/** Returns the visible text just before el or, for a checkbox, just after it. @param {Element} el @param {boolean} isToggle */
function getNeighbouringLabel(el, isToggle) {
  let current = /** @type {Node | null} */ (el);
  for (let depth = 0; current instanceof Element && depth < 3; depth++, current = dom.parent(current)) {
    for (const getSibling of isToggle ? [dom.nextSibling, dom.previousSibling] : [dom.previousSibling]) {
      for (let node = getSibling(current), count = 0; node && count < 4; node = getSibling(node), count++) {
        if (node instanceof Element && dom.rendered(node) && dom.matches(node, ":is(input,select,textarea,button,h1,[role]),:has(input,select,textarea,button)")) return "";
        const text = getTextPreview(node);
        if (/\p{L}/u.test(text)) return text.length <= maxHintLength ? text : "";
      }
    }
  }
  return "";
}

/** Returns the name of the icon that el is or contains. @param {Element} el */
function getIconName(el) {
  for (const part of [el, ...[...Element.prototype.querySelectorAll.call(el, "*")].slice(0, 5)]) {
    const fileName = dom.matches(part, "use,img") ? /([\w-]+)(\.\w+)?$/.exec(dom.attribute(part, "href") ?? dom.attribute(part, "xlink:href") ?? dom.attribute(part, "src") ?? "")?.[1] : "";
    const classNames = dom.attribute(part, "class")?.split(/\s+/).map((name) => iconClassPattern.exec(name)?.[1] ?? "") ?? [];
    const name = [dom.attribute(part, "data-icon") ?? "", ...classNames, fileName ?? ""].find(describeIdentifier);
    if (name) return extractWords(name).filter((word) => word !== "icon").slice(0, 3).join(" ");
  }
  return "";
}

/** @param {Element} el @param {string} role @param {boolean} hasValue whether role is that of a form field */
export function getHint(el, role, hasValue) {
  const isToggle = role === "checkbox" || role === "radio" || role === "switch";
  /** @param {string} name */
  const readAttribute = (name) => (isSensitiveAttribute(name, dom.attribute(el, name) ?? "") ? "" : (dom.attribute(el, name) ?? ""));
  const describeAttributes = (/** @type {string[]} */ names) => names.map(readAttribute).map(describeIdentifier).find(Boolean) ?? "";
  // The other attributes of a field may have copies of its value.
  if (hasValue || isToggle) return getNeighbouringLabel(el, isToggle) || describeAttributes(["name", "id"]);
  return describeAttributes(descriptiveAttributes) || getIconName(el) || describeAttributes(["id", "name", "class"]);
}
