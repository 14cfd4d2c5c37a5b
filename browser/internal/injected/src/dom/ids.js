// Element ids. They are weak references, and are never reused within a document.

import { dom } from "./accessors.js";

/** @type {WeakMap<Element, number>} */
const elementIds = new WeakMap();
/** @type {Map<number, WeakRef<Element>>} */
const elementsById = new Map();
/** Ids of garbage-collected elements that Go has not yet received. @type {number[]} */
export const collectedIds = [];
let lastElementId = 0;
/** @type {FinalizationRegistry<number>} */
const idFinalizer = new FinalizationRegistry((id) => {
  elementsById.delete(id);
  collectedIds.push(id);
});

/** @param {Element} el */
export function getElementId(el) {
  let id = elementIds.get(el);
  if (id === undefined) {
    id = ++lastElementId;
    elementIds.set(el, id);
    elementsById.set(id, new WeakRef(el));
    idFinalizer.register(el, id);
  }
  return id;
}

/** @param {Element} el */
export function hasElementId(el) {
  return elementIds.has(el);
}

/** Returns the element for id, or null if it is detached. @param {number} id */
export function resolveElementId(id) {
  const el = elementsById.get(id)?.deref();
  return el && dom.isConnected(el) && dom.ownerDocument(el) === document ? el : null;
}
