// DOM accessors that resist clobbering: <form><input name=firstChild> shadows the form's own
// property even in an isolated world, so these go through the prototypes.

/**
 * @template {object} T
 * @template {keyof T} K
 * @param {T} prototype
 * @param {K} name
 * @returns {(node: T) => T[K]}
 */
function bindGetter(prototype, name) {
  return Function.prototype.call.bind(/** @type {() => T[K]} */ (Object.getOwnPropertyDescriptor(prototype, name)?.get));
}

export const dom = {
  nodeType: bindGetter(Node.prototype, "nodeType"),
  firstChild: bindGetter(Node.prototype, "firstChild"),
  nextSibling: bindGetter(Node.prototype, "nextSibling"),
  previousSibling: bindGetter(Node.prototype, "previousSibling"),
  parent: bindGetter(Node.prototype, "parentNode"),
  isConnected: bindGetter(Node.prototype, "isConnected"),
  ownerDocument: bindGetter(Node.prototype, "ownerDocument"),
  baseURI: bindGetter(Node.prototype, "baseURI"),
  text: bindGetter(Node.prototype, "textContent"),
  childElementCount: bindGetter(Element.prototype, "childElementCount"),
  tag: bindGetter(Element.prototype, "localName"),
  openRoot: bindGetter(Element.prototype, "shadowRoot"),
  slot: bindGetter(Element.prototype, "assignedSlot"),
  scrollLeft: bindGetter(Element.prototype, "scrollLeft"),
  scrollTop: bindGetter(Element.prototype, "scrollTop"),
  scrollWidth: bindGetter(Element.prototype, "scrollWidth"),
  scrollHeight: bindGetter(Element.prototype, "scrollHeight"),
  clientWidth: bindGetter(Element.prototype, "clientWidth"),
  clientHeight: bindGetter(Element.prototype, "clientHeight"),
  offsetWidth: bindGetter(HTMLElement.prototype, "offsetWidth"),
  offsetHeight: bindGetter(HTMLElement.prototype, "offsetHeight"),
  zoom: bindGetter(Element.prototype, "currentCSSZoom"),
  title: bindGetter(Document.prototype, "title"),
  documentElement: bindGetter(Document.prototype, "documentElement"),
  /** @type {(el: Element, name: string) => string | null} */
  attribute: Function.prototype.call.bind(Element.prototype.getAttribute),
  /** @type {(el: Element) => string[]} */
  attributeNames: Function.prototype.call.bind(Element.prototype.getAttributeNames),
  /** @type {(el: Element) => DOMRect} */
  box: Function.prototype.call.bind(Element.prototype.getBoundingClientRect),
  /** @type {(el: Element, selector: string) => boolean} */
  matches: Function.prototype.call.bind(Element.prototype.matches),
  /** @type {(el: Element, options?: CheckVisibilityOptions) => boolean} */
  rendered: Function.prototype.call.bind(Element.prototype.checkVisibility),
  /** @type {(node: Node) => Document | ShadowRoot} */
  root: Function.prototype.call.bind(Node.prototype.getRootNode),
  /** @type {(root: Document | ShadowRoot, selector: string) => NodeListOf<Element>} */
  all: (root, selector) => (root instanceof Document ? Document : DocumentFragment).prototype.querySelectorAll.call(root, selector),
  /** @type {(root: Document | ShadowRoot, id: string) => Element | null} */
  byId: (root, id) => (root instanceof Document ? Document : DocumentFragment).prototype.getElementById.call(root, id),
  /** @type {(root: Document | ShadowRoot) => CSSStyleSheet[]} */
  styleSheets: (root) => ["styleSheets", "adoptedStyleSheets"].flatMap((name) => [...Reflect.get((root instanceof Document ? Document : ShadowRoot).prototype, name, root)]),
};

/** Splits a whitespace-separated list into a set. @param {string} list */
export function createWordSet(list) {
  return new Set(list.split(/\s+/));
}

/** Iterates over the elements of root, several times faster than a loop over querySelectorAll. @param {Document | ShadowRoot} root */
export function createElementWalker(root) {
  return Document.prototype.createTreeWalker.call(document, root, NodeFilter.SHOW_ELEMENT);
}
