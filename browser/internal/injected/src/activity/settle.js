// Reports the work that is pending in a document after an action. Go decides what to wait for.

import { dom } from "../dom/accessors.js";
import { getFlatTreeAncestors } from "../dom/traversal.js";
import { shared } from "../shared.js";
import { isLargeDocument } from "../snapshot/snapshot.js";
import { findPlaceholders, intersectsViewport } from "./placeholders.js";
import { queryHook } from "./query.js";
import { allMutations } from "./scheduling.js";
import { waitUntilStable } from "./stability.js";

/** Whether the document may have changed since trackActivity. The search for placeholders is skipped if not. */
let mayHaveMutated = true;
const mutationObserver = new MutationObserver(() => {
  mayHaveMutated = true;
  mutationObserver.disconnect();
});

/** The action of the last search, the placeholders that it found, and those that an earlier action left. */
const lastSearch = { since: 0, found: new Set(), preexisting: new Set() };

/**
 * Starts tracking whether an input action on el changes the document.
 * @param {Element} el
 */
export function trackActivity(el) {
  mayHaveMutated = false;
  for (const root of new Set([...getFlatTreeAncestors(el), el].map((node) => dom.root(node)))) mutationObserver.observe(root, allMutations);
}

/**
 * Waits until the document is stable, and returns its injected.Activity.
 * @param {{since: number, afterLoad: boolean}} request since is the start of the action, or 0 for all pending work
 */
export async function waitUntilSettled({ since, afterLoad }) {
  const isStatic = afterLoad && document.scripts.length === 0;
  const options = { since, animationTimeout: 1000, affectsResult: () => true };
  const { isAnimating } = await waitUntilStable(options, isStatic);
  const large = isLargeDocument();
  if (large) dom.box(dom.documentElement(document)); // Go counts layouts, so the layout that a snapshot would force must happen first.
  const placeholder = !isStatic && (mayHaveMutated || since === 0) ? findNewPlaceholder(since) : undefined;
  return { ...queryHook(), isAnimating, large, placeholder, hasPendingScript: afterLoad && shared.hasPendingScript() };
}

/** Describes a placeholder in the viewport that appeared during the action. @param {number} since */
function findNewPlaceholder(since) {
  const placeholders = findPlaceholders(document, intersectsViewport);
  if (since === 0) return placeholders[0]?.description;
  if (since !== lastSearch.since) lastSearch.preexisting = lastSearch.found;
  Object.assign(lastSearch, { since, found: new Set(placeholders.map(({ element }) => element)) });
  return placeholders.find(({ element }) => !lastSearch.preexisting.has(element))?.description;
}
