// Iterative traversal of the flat tree, through shadow roots and slots.

import { dom } from "./accessors.js";
import { canHostShadowRoot, getShadowRoot } from "./shadow.js";

/**
 * @template State
 * @typedef {object} Visitor
 * @property {(el: Element, tag: string, parent: State) => State | null} enter null skips the element's content
 * @property {(el: Element, parent: State) => Element | null} [skip] returns the last of a sequence of siblings to skip
 * @property {(text: string, parent: State) => void} text
 * @property {(state: State) => void} leave
 * @property {(root: ShadowRoot, host: State) => void} [enterShadowRoot]
 */

/**
 * @template State
 * @param {Element} root
 * @param {State} initialState
 * @param {Visitor<State>} visitor
 */
export function walkTree(root, initialState, visitor) {
  /** @typedef {{state: State, next: Node | null, queue: Node[] | null, parentFrame: StackFrame | null}} StackFrame */
  /** @type {StackFrame} */
  let frame = { state: initialState, next: root, queue: [], parentFrame: null };
  for (;;) {
    const node = frame.next;
    if (node === null) {
      if (frame.parentFrame === null) return;
      visitor.leave(frame.state);
      frame = frame.parentFrame;
      continue;
    }
    frame.next = frame.queue === null ? dom.nextSibling(node) : (frame.queue.pop() ?? null);
    const type = dom.nodeType(node);
    if (type === 3) visitor.text(/** @type {Text} */ (node).data, frame.state);
    if (type !== 1) continue;

    const el = /** @type {Element} */ (node);
    const skipped = visitor.skip?.(el, frame.state);
    if (skipped) {
      frame.next = dom.nextSibling(skipped);
      continue;
    }
    const tag = dom.tag(el);
    const state = visitor.enter(el, tag, frame.state);
    if (state === null) continue;
    const shadowRoot = canHostShadowRoot(tag) ? getShadowRoot(el) : null;
    if (shadowRoot) visitor.enterShadowRoot?.(shadowRoot, state);
    const slotted = tag === "slot" && el instanceof HTMLSlotElement ? el.assignedNodes().toReversed() : null;
    if (slotted?.length) frame = { state, next: slotted.pop() ?? null, queue: slotted, parentFrame: frame };
    else if (shadowRoot || dom.childElementCount(el) > 0) frame = { state, next: dom.firstChild(shadowRoot ?? el), queue: null, parentFrame: frame };
    else {
      // Most text is in leaves, and this way Chrome makes no object for each text node.
      const text = dom.text(el);
      if (text) visitor.text(text, state);
      visitor.leave(state);
    }
  }
}

/** Returns the flat tree ancestors of el, outermost first. @param {Element} el */
export function getFlatTreeAncestors(el) {
  const ancestors = [];
  for (let current = el; ; ) {
    const parent = dom.slot(current) ?? dom.parent(current);
    const element = parent instanceof ShadowRoot ? parent.host : parent;
    if (!(element instanceof Element)) return ancestors.toReversed();
    ancestors.push(element);
    current = element;
  }
}
