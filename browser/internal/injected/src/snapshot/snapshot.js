// Takes a snapshot of a document: its outline, and the elements that a target matches.

import { dom } from "../dom/accessors.js";
import { collectedIds, getElementId, resolveElementId } from "../dom/ids.js";
import { createScanResult, getFocusedElement, hasDocument, listTrees } from "../dom/shadow.js";
import { queryElements } from "../fields/query.js";
import { takeInputEffects } from "./input-effects.js";
import { NamePrefilter } from "./name-prefilter.js";
import { OutlineBuilder } from "./outline.js";
import { invalidateEnclosingRanges, RangeCache } from "./range-cache.js";
import { describeElement, TextSearch } from "./text-search.js";
/** @import { ScanResult } from "../dom/shadow.js" */
/** @import { ValueAccess } from "../fields/fields.js" */
/** @import { CacheMode } from "./range-cache.js" */
/** @import { Match } from "./text-search.js" */

/**
 * @typedef {object} OutlineRequest
 * @property {number} root the element to read, or 0 for the document
 * @property {ValueAccess} access
 * @property {boolean} urls whether to give link targets
 * @property {boolean} boxes whether to give bounding boxes
 * @property {boolean} plainText whether only the text is used
 * @property {boolean} allIds whether headings, cells and the like need ids too
 * @property {boolean} matchesOnly traverse only enough to describe the root or the selector's first match
 * @property {string} name if set, subtrees that cannot have this name may be skipped
 * @property {string} role the role that goes with the name
 * @property {string} text visible text to look for
 * @property {boolean} redacted whether Go redacts the text, and so needs the context of each match
 * @property {string} css a selector to look for
 * @property {CacheMode} reuse
 */

/** The element count from which a partial traversal is faster. */
const minLargeDocumentElements = 1000;

/** Only this many matches are described, because an error lists no more. */
const maxDescribedMatches = 50;

export function isLargeDocument() {
  return Document.prototype.getElementsByTagName.call(document, "*").item(minLargeDocumentElements - 1) !== null;
}

/** Marks the focused element and its active descendant. @param {OutlineBuilder} builder */
function addFocusStates({ focusStates }) {
  const focused = getFocusedElement();
  if (!focused || hasDocument(focused) || (window !== top && !document.hasFocus())) return;
  focusStates.set(focused, "focused");
  if (focused.ariaActiveDescendantElement) focusStates.set(focused.ariaActiveDescendantElement, "active");
  for (const el of focusStates.keys()) invalidateEnclosingRanges(el);
}

/**
 * The result text is a JSON summary, a newline and the outline records.
 * @param {OutlineRequest} request
 * @returns {ScanResult}
 */
export function readOutline(request) {
  const search = request.text ? new TextSearch() : null;
  const builder = new OutlineBuilder(request, search);
  const root = request.root ? resolveElementId(request.root) : dom.documentElement(document);
  /** @type {Match[]} */
  let matches = request.root && root ? [{ el: root, exact: true }] : [];
  let roots = root ? [root] : [];
  let error = "";
  if (request.css || (request.name && isLargeDocument())) {
    const trees = listTrees();
    if (request.css) ({ matches, error } = queryElements(request.css, trees.roots, request.access));
    else builder.prefilter = new NamePrefilter(request.name, trees);
    if (request.matchesOnly) roots = [...new Set([...matches.slice(0, 1).map(({ el }) => el), ...trees.frames])];
    if (request.matchesOnly || builder.prefilter) for (const host of trees.hosts) builder.hosts.addVisible(host, dom.tag(host));
  }
  addFocusStates(builder);
  if (!request.root && !request.matchesOnly && !request.boxes && !builder.prefilter && isLargeDocument()) builder.rangeCache = new RangeCache(builder, request.reuse);
  for (const start of roots) builder.read(start);
  if (search) matches = search.find(request.text, request.redacted);

  const summary = {
    title: dom.title(document),
    collectedIds: collectedIds.splice(0),
    error,
    prefiltered: builder.prefilter !== null,
    hasRanges: builder.rangeCache !== null,
    matches: matches.map(({ el, ...match }, i) => Object.assign(match, i < maxDescribedMatches ? describeElement(el) : { id: getElementId(el), tag: dom.tag(el) })),
    input: request.root || request.allIds ? null : takeInputEffects({ ...request.access, sensitive: false }),
  };
  return createScanResult(JSON.stringify(summary) + builder.records.join(""), builder.hosts.takeCandidates());
}
