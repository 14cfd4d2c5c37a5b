// Shadow roots. A script cannot access a closed root, but CDP's serialization of its host includes it.
// So a scan returns the possible hosts, and Go registers the roots that it finds.

import { shared } from "../shared.js";
import { createElementWalker, createWordSet, dom } from "./accessors.js";
/** @import { ElementVisibility } from "../visibility/visibility.js" */

/** @type {WeakMap<Element, ShadowRoot>} */
const closedRoots = new WeakMap();
/** The area of each possible host when it was last reported to Go. @type {WeakMap<Element, number>} */
let reportedHostAreas = new WeakMap();
/** On a page with no more possible hosts than this, all of them are checked. */
export const maxExhaustiveHosts = 150;
const hostTags = createWordSet("article aside blockquote body div footer h1 h2 h3 h4 h5 h6 header main nav p section span");
const frameTags = createWordSet("iframe frame object embed");

/** @typedef {string | [string, ...Element[]]} ScanResult */

/**
 * Combines text with possible hosts. A primitive result needs no Runtime.releaseObject, but Chrome sends it twice.
 * @param {string} text @param {Element[]} hosts
 * @returns {ScanResult}
 */
export function createScanResult(text, hosts) {
  const maxPrimitiveLength = 4000;
  return hosts.length > 0 || text.length > maxPrimitiveLength ? [text, ...hosts] : text;
}

/** Called after Go cancels a scan, whose hosts it therefore has not checked. */
export function resetReportedHosts() {
  reportedHostAreas = new WeakMap();
}

/** @param {string} tag */
export function canHostShadowRoot(tag) {
  return hostTags.has(tag) || tag.includes("-");
}

/** An element's shadow root: open, or closed and already found. @param {Element} el */
export function getShadowRoot(el) {
  return dom.openRoot(el) ?? closedRoots.get(el) ?? null;
}

/** The element that has the focus, through shadow roots. */
export function getFocusedElement() {
  let el = document.activeElement;
  for (let inner; el && (inner = getShadowRoot(el)?.activeElement); ) el = inner;
  return el;
}

/** @param {object} _ @param {ShadowRoot} root */
export function registerClosedRoot(_, root) {
  closedRoots.set(root.host, root);
  shared.passwordFields.observe(root);
}

/** Returns the document or, with probe, a detached element that has a closed root. @param {boolean} probe */
export function getDocumentOrProbe(probe) {
  return probe ? Document.prototype.createElement.call(document, "p").attachShadow({ mode: "closed" }).host : document;
}

/** @param {Element} el */
export function isEmpty(el) {
  return dom.childElementCount(el) === 0 && dom.text(el)?.trim() === "";
}

/** Every tree of the document, with its frames and the elements that may host a closed root, hidden or not. */
export function listTrees() {
  const hosts = [];
  const frames = [];
  /** @type {(Document | ShadowRoot)[]} */
  const roots = [document];
  for (const root of roots) {
    const walker = createElementWalker(root);
    for (let el; (el = /** @type {Element | null} */ (walker.nextNode())); ) {
      const tag = dom.tag(el);
      if (frameTags.has(tag) && hasDocument(el)) frames.push(el);
      if (!canHostShadowRoot(tag)) continue;
      const shadow = getShadowRoot(el);
      if (shadow) roots.push(shadow);
      else hosts.push(el);
    }
  }
  return { roots, hosts, frames };
}

/** @param {Element} el */
export function hasDocument(el) {
  if (el instanceof HTMLEmbedElement) return /^(text\/html|$)/.test(el.type) && el.src !== "" && dom.rendered(el);
  return (el instanceof HTMLIFrameElement || el instanceof HTMLFrameElement || el instanceof HTMLObjectElement) && el.contentWindow !== null;
}

/** Collects the elements of one traversal that may host a closed root. */
export class ShadowHostCollector {
  /** @type {Set<Element>} */
  #possible = new Set();
  /** @type {Element[]} */
  #likely = [];

  /** @param {Element} el @param {string} tag */
  addVisible(el, tag) {
    if (!canHostShadowRoot(tag)) return;
    if (this.#possible.size <= maxExhaustiveHosts) this.#possible.add(el);
    // An empty element with a nonzero area may be rendering a shadow tree.
    if (tag.includes("-") || (isEmpty(el) && getArea(el) > 16)) this.#likely.push(el);
  }

  /** An unslotted child of a shadow host has no computed style. @param {Element} el @param {ElementVisibility | null | undefined} parent */
  addHidden(el, parent) {
    if (parent && canHostShadowRoot(parent.tag) && getComputedStyle(el).display === "") this.#likely.push(parent.el);
  }

  /** Returns the candidates that are new, or resized since they were last reported. */
  takeCandidates() {
    return (this.#possible.size > maxExhaustiveHosts ? this.#likely : [...this.#possible]).filter((el) => {
      const area = getArea(el);
      const changed = reportedHostAreas.get(el) !== area;
      reportedHostAreas.set(el, area);
      return changed && !getShadowRoot(el);
    });
  }
}

/** @param {Element} el */
function getArea(el) {
  const { width, height } = dom.box(el);
  return width * height;
}
