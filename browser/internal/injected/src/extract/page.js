// Extraction is a separate bundle, because a scrape loads it into every page. It needs the
// library only for form fields, markup and visibility.

import { dom } from "../dom/accessors.js";
import { createContext } from "./context.js";
import { waitUntilFinal } from "./readiness.js";
import { locateItems, scrollByStep } from "./scroll.js";
import { findMatches, listReadElements, select, selectChildren, validateSyntax } from "./select.js";
/** @import { ExtractionContext } from "./context.js" */
/** @import { Selection } from "./select.js" */
/** @import { ValueAccess } from "../fields/fields.js" */

/** @typedef {{text: string, mediaType: DOMParserSupportedType, url: string}} SourceText */

/**
 * @typedef {object} MatchRequest
 * @property {(Selection | null)[]} selections the first selects the items
 * @property {Selection | null} readySelection must match before the page has rows
 * @property {string} collapsed selects the hidden content that Markdown keeps
 * @property {import("./readiness.js").SettleRequest} [readiness] wait for the document to be stable first
 * @property {boolean} scroll scroll by one step instead of reading
 * @property {boolean} locatesItems
 * @property {ValueAccess} access
 * @property {boolean} visibleOnly omit text that draws no pixel
 * @property {SourceText} [source] a document to read instead of the page
 */

/** @param {MatchRequest} request @returns {Promise<string>} JSON */
export async function selectNodes(request) {
  try {
    request.selections.forEach(validateSyntax);
    const doc = request.source ? parseSource(request.source) : document;
    if (request.scroll) return JSON.stringify({ scroll: scrollByStep(findItems(createContext(doc, request), request).at(-1)) });
    const activity = request.readiness && (await waitUntilFinal(request.readiness, () => inspectMatches(createContext(doc, request), request)));
    const result = { activity, content: readContent(createContext(doc, request), request) };
    const encoded = JSON.stringify(result);
    // JSON.stringify escapes only lone surrogates, which many JSON parsers reject.
    return encoded.includes("\\ud") ? JSON.stringify(result, (_, value) => (typeof value === "string" ? value.toWellFormed() : value)) : encoded;
  } catch (error) {
    if (error instanceof DOMException && error.name.startsWith("glass:")) return JSON.stringify({ error: error.name.slice(6), detail: error.message });
    throw error;
  }
}

/** Parses a document that runs no script and loads nothing. @param {SourceText} source */
function parseSource({ text, mediaType }) {
  // Unlike DOMParser, parseHTMLUnsafe attaches declarative shadow roots.
  return mediaType === "text/html" ? Document.parseHTMLUnsafe(text) : new DOMParser().parseFromString(text, mediaType);
}

/** @param {ExtractionContext} context @param {MatchRequest} request */
function findItems(context, { selections: [items] }) {
  return items ? findMatches(context, context.doc, items).filter((match) => match instanceof Element) : [];
}

/** @param {ExtractionContext} context @param {MatchRequest} request */
function inspectMatches(context, { selections, readySelection }) {
  const { doc } = context;
  const readSelections = selections.filter((selection) => selection?.givesCells).filter((selection) => selection !== null);
  return {
    isReady: !readySelection || findMatches(context, doc, readySelection).length > 0,
    elements: readSelections.flatMap((selection) => listReadElements(context, doc, selection)),
  };
}

/** @param {ExtractionContext} context @param {MatchRequest} request */
function readContent(context, request) {
  const { doc } = context;
  const matches = request.selections.map((selection, i) => {
    if (i > 0 || !selection || !request.locatesItems) return select(context, doc, selection);
    return locateItems(findItems(context, request)).map(({ el, location }) => ({ ...selectChildren(context, el, selection), location }));
  });
  return {
    matches,
    baseURL: context.baseURL,
    title: dom.title(doc),
    hasPasswordField: context.roots.some((root) => dom.all(root, "input[type=password i]").length > 0),
    isStatic: dom.all(doc, "script:not([type*=json]),[onload],iframe,frame").length === 0,
    testedText: context.testedTexts.join("\n"),
  };
}
