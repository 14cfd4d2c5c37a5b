// Selects the matches of a target that are within a scope.

import { dom } from "../dom/accessors.js";
import { resolveElementId } from "../dom/ids.js";
import { getFlatTreeAncestors } from "../dom/traversal.js";

const itemSelector = "tr,li,[role=row],[role=listitem],[role=treeitem],[role=option],[role=tab]";
/** The elements beyond which the scope of a text does not extend. */
const containerSelector = `${itemSelector},article,section,form,fieldset,details,dialog,nav,aside,table,ul,ol,iframe,frame,` +
  "article dialog alertdialog form group radiogroup region navigation table grid list listbox menu tablist tabpanel toolbar tree".replace(/\w+/g, "[role=$&]").replaceAll(" ", ",");
const headingSelector = "h1,h2,h3,h4,h5,h6,[role=heading]";
/** The scope of a text includes at most this many ancestors that add other content. */
const maxExpansions = 4;

/**
 * Returns the indexes of the candidates that are within any of the scopes. With expands, a scope that
 * is not a container stands for the row, list item, card or section that it is in.
 * @param {{scopeIds: number[], candidateIds: number[], expands: boolean}} request
 */
export function filterByScope({ scopeIds, candidateIds, expands }) {
  /** @type {Map<Element, Element[]>} */
  const candidatesByAncestor = new Map();
  for (const candidate of new Set(candidateIds.map(resolveElementId))) {
    for (const el of candidate ? [...getFlatTreeAncestors(candidate), candidate] : []) {
      if (!candidatesByAncestor.has(el)) candidatesByAncestor.set(el, []);
      candidatesByAncestor.get(el)?.push(/** @type {Element} */ (candidate));
    }
  }
  const scopes = scopeIds.map(resolveElementId).filter((scope) => scope !== null);
  const selected = new Set(scopes.flatMap((scope) => (expands ? findNearestCandidates(scope, candidatesByAncestor) : (candidatesByAncestor.get(scope) ?? []))));
  return candidateIds.flatMap((id, index) => (selected.has(/** @type {Element} */ (resolveElementId(id))) ? [index] : []));
}

/** Returns the candidates in the innermost ancestor of anchor that has any, up to the end of its item. @param {Element} anchor @param {Map<Element, Element[]>} candidatesByAncestor */
function findNearestCandidates(anchor, candidatesByAncestor) {
  const path = [anchor, ...getFlatTreeAncestors(anchor).toReversed()];
  const heading = path.slice(0, 3).find((el) => dom.matches(el, headingSelector));
  let expansionCount = 0;
  for (const [depth, el] of path.entries()) {
    const candidates = candidatesByAncestor.get(el) ?? [];
    const isItem = dom.matches(el, itemSelector);
    const headings = heading ? listPeerHeadings(el, heading) : [];
    if (heading && headings.length > 1) return filterBySection(candidates, heading, headings);
    if (depth > 0 && !isItem) {
      if (!heading && (dom.matches(el, "body,main") || hasPeer(path.slice(0, depth), candidatesByAncestor))) return [];
      if (dom.childElementCount(el) > 1 && ++expansionCount > maxExpansions) return [];
    }
    const ownCandidates = isItem ? candidates.filter((candidate) => getFlatTreeAncestors(candidate).findLast((ancestor) => dom.matches(ancestor, itemSelector)) === el) : [];
    if (candidates.length > 0) return ownCandidates.length > 0 ? ownCandidates : candidates;
    if (dom.matches(el, containerSelector)) break;
  }
  return [];
}

/** @param {Element} heading */
function getHeadingLevel(heading) {
  return Number(dom.attribute(heading, "aria-level") ?? /\d/.exec(dom.tag(heading))?.[0] ?? 2);
}

/** Returns the headings in root whose level is that of heading or higher. @param {Element} root @param {Element} heading */
function listPeerHeadings(root, heading) {
  return [...Element.prototype.querySelectorAll.call(root, headingSelector)].filter((other) => getHeadingLevel(other) <= getHeadingLevel(heading) && dom.rendered(other));
}

/** Returns the candidates between heading and the next of headings. @param {Element[]} candidates @param {Element} heading @param {Element[]} headings */
function filterBySection(candidates, heading, headings) {
  const next = headings[headings.indexOf(heading) + 1];
  // The next section starts with the outermost element that has its heading and not this one.
  const end = next && [...getFlatTreeAncestors(next), next].find((el) => !Node.prototype.contains.call(el, heading));
  /** @param {Element} first @param {Element} second */
  const precedes = (first, second) => first === second || (Node.prototype.compareDocumentPosition.call(first, second) & Node.DOCUMENT_POSITION_FOLLOWING) !== 0;
  return candidates.filter((candidate) => precedes(heading, candidate) && !(end && precedes(end, candidate)));
}

/**
 * Whether the last element of path is one of several items with no role, so that its siblings' controls are not its own.
 * @param {Element[]} path from the anchor outwards @param {Map<Element, Element[]>} candidatesByAncestor
 */
function hasPeer(path, candidatesByAncestor) {
  const item = path[path.length - 1];
  const anchorSelector = [":scope", ...path.slice(0, -1).toReversed().map((el) => CSS.escape(dom.tag(el)))].join(">");
  const getClasses = (/** @type {Element} */ el) => new Set(dom.attribute(el, "class")?.match(/\S+/g));
  const itemBox = dom.box(item);
  for (let sibling = dom.firstChild(dom.parent(item) ?? item); sibling; sibling = dom.nextSibling(sibling)) {
    if (sibling === item || !(sibling instanceof Element) || dom.tag(sibling) !== dom.tag(item)) continue;
    const candidates = candidatesByAncestor.get(sibling) ?? [];
    const sharesClass = !getClasses(item).isDisjointFrom(getClasses(sibling));
    const isStacked = dom.box(sibling).top >= itemBox.bottom - 1 || dom.box(sibling).bottom <= itemBox.top + 1;
    if (isStacked && sharesClass && dom.childElementCount(item) > 1 && dom.childElementCount(sibling) > 1) return true;
    if (candidates.length === 0 || candidates.includes(sibling)) continue;
    const hasOtherText = (dom.text(sibling) ?? "").trim().length > candidates.map((candidate) => dom.text(candidate)?.trim()).join("").length;
    // Another item has a text of its own where this one has the anchor.
    const counterparts = path.length === 1 ? [sibling] : [...Element.prototype.querySelectorAll.call(sibling, anchorSelector)];
    const hasOwnAnchor = counterparts.some((el) => !candidates.includes(el) && [...el.childNodes].some((node) => node instanceof Text && node.data.trim() !== ""));
    if (hasOwnAnchor || (hasOtherText && isStacked && (sharesClass || (path.length > 1 && getClasses(item).size + getClasses(sibling).size === 0)))) return true;
  }
  return false;
}
