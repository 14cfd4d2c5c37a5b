// Reports the work that is pending in a document that is being scraped. Go decides what to wait for.

import { revealElements } from "../activity/lazy.js";
import { findPlaceholders, intersectsViewport } from "../activity/placeholders.js";
import { listObservedElements, queryHook } from "../activity/query.js";
import { waitForFrame, waitForTimeout } from "../activity/scheduling.js";
import { waitUntilStable } from "../activity/stability.js";
import { dom } from "../dom/accessors.js";
import { shared } from "../shared.js";

/**
 * @typedef {object} SettleRequest
 * @property {number} timerId a timer to run early, if runCount is still current
 * @property {number} runCount
 * @property {boolean} isRendered Go has made the tab visible
 * @property {boolean} revealsLazyContent
 */

/**
 * @typedef {object} QueryMatches
 * @property {boolean} isReady the selector to wait for has a match
 * @property {Element[]} elements the elements that are read, and each item in which a field has no match
 */

/** Long enough for a number that counts up to its value. In milliseconds. */
const animationTimeout = 2500;
const visibilityTimeout = 2000;

/**
 * Waits until the document is stable, and returns its injected.Activity.
 * @param {SettleRequest} request @param {() => QueryMatches} findMatches
 */
export async function waitUntilFinal(request, findMatches) {
  if (!document.querySelector("script:not([type*=json]),[onload],meta[http-equiv=refresh i]")) return { isStatic: true, hasNoMatch: !findMatches().isReady };
  if (request.isRendered && document.hidden) await waitUntilVisible();
  if (request.timerId) queryHook({ timerId: request.timerId, runCount: request.runCount });
  if (request.revealsLazyContent) await revealElements(inspectMatches(findMatches()).lazyElements);
  /** @type {ResultRegion | undefined} */
  let region;
  const affectsResult = (/** @type {Node} */ node) => (region ??= new ResultRegion(findMatches().elements)).overlaps(node);
  const stability = await waitUntilStable({ since: 0, animationTimeout, affectsResult });

  const matches = findMatches();
  const { placeholder, isValue, lazyElements } = inspectMatches(matches);
  const state = queryHook();
  return {
    ...state,
    ...stability,
    timers: [...state.timers, ...listRefreshTimers()],
    needsRendering: document.hidden && (state.needsRendering || lazyElements.length > 0),
    hasNoMatch: !matches.isReady,
    hasPendingScript: shared.hasPendingScript(),
    hasLazyContent: lazyElements.length > 0,
    placeholder,
    isPlaceholderValue: isValue,
  };
}

async function waitUntilVisible() {
  await Promise.race([new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true })), waitForTimeout(visibilityTimeout)]);
  await waitForFrame();
}

/** The elements that a query reads, with their ancestors and descendants. */
class ResultRegion {
  /** @param {Element[]} elements */
  constructor(elements) {
    /** @type {Set<Node>} */
    this.elements = new Set(elements);
    /** @type {Set<Node>} */
    this.ancestors = new Set();
    for (const el of elements) {
      for (let node = /** @type {Node | null} */ (el); node && !this.ancestors.has(node); node = getParent(node)) this.ancestors.add(node);
    }
  }

  /** The innermost element that is read and contains node. @param {Node | null} node */
  findEnclosing(node) {
    while (node && !this.elements.has(node)) node = getParent(node);
    return node;
  }

  /** @param {Node} node */
  overlaps(node) {
    return this.ancestors.has(node) || this.findEnclosing(node) !== null;
  }
}

/** @param {Node} node */
function getParent(node) {
  return node instanceof ShadowRoot ? node.host : dom.parent(node);
}

/** Finds the placeholders in the result, and the elements of it that may load when scrolled into view. @param {QueryMatches} matches */
function inspectMatches({ isReady, elements }) {
  const region = new ResultRegion(isReady ? elements : [dom.documentElement(document)]);
  const roots = [...region.ancestors].filter((node) => node instanceof Document || node instanceof ShadowRoot);
  const placeholders = roots.flatMap((root) => findPlaceholders(root, (el) => region.overlaps(el)));
  const value = placeholders.find(({ element, isText }) => isText && dom.text(region.findEnclosing(element) ?? document)?.trim() === dom.text(element)?.trim());
  // Inside a larger element, only an empty one is lazy: pages also observe headings and images.
  const isLazy = (/** @type {Element} */ el) => region.ancestors.has(el) || (!dom.matches(el, "img,video,iframe") && dom.text(el)?.trim() === "" && region.overlaps(el));
  const candidates = [...placeholders.map(({ element }) => element), ...listObservedElements().filter(isLazy)];
  return { placeholder: (value ?? placeholders[0])?.description, isValue: value !== undefined, lazyElements: candidates.filter((el) => dom.rendered(el) && !intersectsViewport(el)) };
}

/** A meta refresh to another URL, as a timer. It starts at the load event. */
function listRefreshTimers() {
  const navigationStartTimeout = 500;
  const match = /^\s*(\d{1,5})[\d.]*\s*[;,]\s*\S/.exec(document.querySelector("meta[http-equiv=refresh i]")?.getAttribute("content") ?? "");
  if (!match) return [];
  const [timing] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  const delay = 1000 * Number(match[1]);
  const dueIn = Math.ceil(delay + navigationStartTimeout - (timing?.loadEventEnd ? performance.now() - timing.loadEventEnd : 0));
  return dueIn > 0 ? [{ id: 0, causedAt: Date.now(), delay, dueIn, needsRealTime: true }] : [];
}
