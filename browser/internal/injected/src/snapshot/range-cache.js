// Lets a snapshot of a large page skip unchanged content. A cached range is a sequence of siblings
// that only a mutation or a style can change, and whose displayed content was all visible. Skipping
// one misses no new content. At worst, it misses a style that hides content without changing layout.
//
// A range's records are between "{id" and "}". Go caches them, so a skipped range has none.

import { allMutations } from "../activity/scheduling.js";
import { createWordSet, dom } from "../dom/accessors.js";
import { overlaps } from "../visibility/bounds.js";
import { nonRenderedTags } from "../visibility/visibility.js";
/** @import { OutlineBuilder, OutlineEntry } from "./outline.js" */

/**
 * @typedef {object} CachedRange
 * @property {number} id
 * @property {Element} first
 * @property {Element} last
 * @property {string} size
 * @property {number} textCount
 * @property {CSSStyleDeclaration[]} displayNoneStyles
 * @property {number} generation the last traversal that included it, or 0 once it is invalidated
 */

/**
 * The traversal's counters at an element boundary.
 * @typedef {{el: Element, records: number, textCount: number, elementCount: number, displayNoneStyles: number, uncacheableCount: number}} Checkpoint
 */

/** Which ranges a traversal may skip. @typedef {"" | "offscreen" | "all"} CacheMode */

const minRangeElements = 4;
const maxRangeElements = 100;
/** Processing more mutations than this costs more than a full traversal. */
const maxTrackedMutations = 20000;
/** Elements whose outline can change with no mutation. */
const volatileTags = createWordSet("input select textarea iframe frame object embed video audio canvas progress meter label");

/** Maps each top-level node of a range to the range. @type {WeakMap<Node, CachedRange>} */
const rangesByNode = new WeakMap();
/** Since the last traversal: the nodes that were inserted or had an attribute changed, and the mutation count. */
let dirty = { nodes: new WeakSet(), mutations: 0 };
let currentGeneration = 0;
let lastRangeId = 0;
/** @type {MutationObserver | undefined} */
let rangeObserver;

/** @param {MutationRecord[]} mutations */
function invalidateRanges(mutations) {
  dirty.mutations += mutations.length;
  if (dirty.mutations > maxTrackedMutations) rangeObserver?.disconnect();
  else {
    for (const { type, target, previousSibling, addedNodes, removedNodes } of mutations) {
      for (const node of type === "attributes" ? [target] : addedNodes) dirty.nodes.add(node);
      for (const node of [target, previousSibling, ...removedNodes]) invalidateEnclosingRanges(node);
    }
  }
}

/** @param {Node | null} node */
export function invalidateEnclosingRanges(node) {
  for (let current = node; current; current = dom.parent(current)) {
    const range = rangesByNode.get(current);
    if (range) range.generation = 0;
  }
}

/** @param {DOMRect} first @param {DOMRect} last */
function measureRange(first, last) {
  return [first.width, first.height, last.right - first.left, last.bottom - first.top].map(Math.round).join();
}

/** Skips valid ranges and records new ones during one traversal of the whole document. */
export class RangeCache {
  #elementCount = 0;
  /** @type {CSSStyleDeclaration[]} */
  #displayNoneStyles = [];
  /** The number of uncacheable items so far. */
  #uncacheableCount = 0;
  /** The outermost dirty element on the traversal stack. @type {OutlineEntry | null} */
  #dirty = null;
  /** The outermost shadow host on the stack. Mutations inside it are not observed. @type {OutlineEntry | null} */
  #host = null;
  #builder;
  #mode;
  #changed;

  /** @param {OutlineBuilder} builder @param {CacheMode} mode */
  constructor(builder, mode) {
    rangeObserver ??= new MutationObserver(invalidateRanges);
    invalidateRanges(rangeObserver.takeRecords());
    rangeObserver.observe(document, allMutations);
    this.#builder = builder;
    this.#mode = dirty.mutations > maxTrackedMutations ? "" : mode;
    this.#changed = dirty.nodes;
    dirty = { nodes: new WeakSet(), mutations: 0 };
    currentGeneration++;
  }

  /** If a valid range starts at el, writes its placeholder and returns its last element. @param {Element} el @param {OutlineEntry} parent */
  skip(el, parent) {
    const range = this.#mode && !this.#dirty ? rangesByNode.get(el) : undefined;
    if (!range?.generation || range.generation !== currentGeneration - 1 || range.first !== el || !this.#canCacheChildren(parent)) return null;
    const [first, last] = [dom.box(el), dom.box(range.last)];
    const inViewport = Math.max(first.bottom, last.bottom) > 0 && Math.min(first.top, last.top) < innerHeight;
    const { bounds } = parent.visibility;
    if ((inViewport && this.#mode !== "all") || measureRange(first, last) !== range.size || !overlaps(first, bounds) || !overlaps(last, bounds)) return null;
    if (range.displayNoneStyles.some((style) => style.display !== "none")) return null;
    this.#builder.writeBoundary("b");
    this.#builder.records.push(`\n{${range.id}\n}`);
    this.#builder.textCount += range.textCount;
    range.generation = currentGeneration;
    this.markUncacheable();
    return range.last;
  }

  markUncacheable() {
    this.#uncacheableCount++;
  }

  /** @param {Element} el @param {string} tag */
  addHidden(el, tag) {
    if (nonRenderedTags.has(tag)) return;
    const style = getComputedStyle(el);
    if (style.display === "none" && !volatileTags.has(tag)) this.#displayNoneStyles.push(style);
    else this.markUncacheable();
  }

  /** @param {OutlineEntry} entry */
  enter(entry) {
    const { el } = entry.visibility;
    const { parent } = entry;
    if (this.#mode && this.#changed.has(el)) this.#dirty ??= entry;
    if (parent && entry.boundary === "b") {
      if (parent.rangeStart && parent.rangeStart.uncacheableCount !== this.#uncacheableCount) this.#storeRange(parent);
      parent.rangeStart ??= this.#createCheckpoint(el);
    }
    entry.initialUncacheableCount = this.#uncacheableCount;
    this.#elementCount++;
  }

  /** @param {OutlineEntry} entry */
  enterHost(entry) {
    this.#host ??= entry;
    this.markUncacheable();
  }

  /** @param {OutlineEntry} entry */
  leave(entry) {
    const { visibility, parent } = entry;
    if (visibility.isVolatile() || volatileTags.has(visibility.tag) || visibility.tag.includes("-")) this.markUncacheable();
    // A fully cacheable element becomes part of its parent's range instead.
    if (entry.initialUncacheableCount !== this.#uncacheableCount) this.#storeRange(entry);
    if (this.#dirty === entry) this.#dirty = null;
    if (this.#host === entry) this.#host = null;
    if (entry.boundary !== "b" || parent?.rangeStart?.uncacheableCount !== this.#uncacheableCount) return;
    parent.rangeEnd = this.#createCheckpoint(visibility.el);
    if (this.#elementCount - parent.rangeStart.elementCount >= maxRangeElements) this.#storeRange(parent);
  }

  /** @param {Element} el @returns {Checkpoint} */
  #createCheckpoint(el) {
    const { records, textCount } = this.#builder;
    return { el, records: records.length, textCount, elementCount: this.#elementCount, displayNoneStyles: this.#displayNoneStyles.length, uncacheableCount: this.#uncacheableCount };
  }

  /** Whether the outline of the children of entry is independent of their ancestors. @param {OutlineEntry} entry */
  #canCacheChildren(entry) {
    return !this.#host && !entry.control && !entry.isClickable && entry.visibility.isTextVisible();
  }

  /** Ends and stores the range that is being collected in entry. @param {OutlineEntry} entry */
  #storeRange(entry) {
    const { rangeStart: start, rangeEnd: end } = entry;
    entry.rangeStart = entry.rangeEnd = null;
    if (!start || !end || end.records === start.records || end.elementCount - start.elementCount < minRangeElements || !this.#canCacheChildren(entry)) return;
    const size = measureRange(dom.box(start.el), dom.box(end.el));
    const displayNoneStyles = this.#displayNoneStyles.slice(start.displayNoneStyles, end.displayNoneStyles);
    const range = { id: ++lastRangeId, first: start.el, last: end.el, size, textCount: end.textCount - start.textCount, displayNoneStyles, generation: currentGeneration };
    for (let current = /** @type {Node | null} */ (start.el); current; current = current === end.el ? null : dom.nextSibling(current)) rangesByNode.set(current, range);
    const { records } = this.#builder;
    records[start.records] = `\n{${range.id}${records[start.records]}`;
    records[end.records - 1] += "\n}";
    this.markUncacheable();
  }
}
