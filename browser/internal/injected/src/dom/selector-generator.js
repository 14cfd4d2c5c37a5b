// Generates selectors that locate an element on a later page load.

import { dom } from "./accessors.js";
import { resolveElementId } from "./ids.js";

/** Whether value looks hand-written rather than generated for one page load. @param {string | null} value */
function isStableIdentifier(value) {
  return value !== null && /^[a-z][\w[\].-]{0,59}$/i.test(value) && !/\d{3}|[\da-f]{8}|^(radix|mui|ember|react|headlessui)/i.test(value);
}

/** Selectors from an element's own attributes, best first. @param {Element} el */
function getAttributeSelectors(el) {
  const tag = CSS.escape(dom.tag(el));
  return ["data-testid", "data-test", "id", "name"].flatMap((name) => {
    const value = dom.attribute(el, name);
    if (!isStableIdentifier(value)) return [];
    return name === "id" ? `#${CSS.escape(String(value))}` : `${tag}[${name}="${value}"]`;
  });
}

/** Returns the tag of el, with its index among siblings of that tag. @param {Element} el */
function getPathSegment(el) {
  const parent = dom.parent(el);
  let index = 0;
  let siblingCount = 0;
  for (let node = parent && dom.firstChild(parent); node; node = dom.nextSibling(node)) {
    if (node instanceof Element && dom.tag(node) === dom.tag(el)) siblingCount++;
    if (node === el) index = siblingCount;
  }
  return CSS.escape(dom.tag(el)) + (siblingCount > 1 ? `:nth-of-type(${index})` : "");
}

/**
 * Returns candidate selectors: by attribute, then by path from the nearest uniquely identified ancestor.
 * @param {number} id
 */
export function generateSelectors(id) {
  const el = resolveElementId(id);
  if (!el) return [];
  const path = [getPathSegment(el)];
  for (let parent = dom.parent(el); parent instanceof Element && path.length < 40; parent = dom.parent(parent)) {
    const root = dom.root(parent);
    const anchor = getAttributeSelectors(parent).find((selector) => dom.all(root, selector).length === 1);
    path.unshift(anchor ?? getPathSegment(parent));
    if (anchor || parent === document.body) break;
  }
  return [...getAttributeSelectors(el), path.join(" > ")];
}
