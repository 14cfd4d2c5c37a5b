// Builds and updates elements. Every string becomes a text node, so page text is never parsed.

/** @import { Tone } from "./types.d.ts" */
/** @typedef {Node | string | false | null | undefined} Child */

/** Control and bidirectional characters, with which a page could disguise a URL or a field. */
const unsafeCharacters = /(?![\n\r\t])[\p{Cc}\p{Bidi_Control}]/gu;
const toastDuration = 8000;
/** The JSON from which each element was built. @type {WeakMap<Element, string>} */
const signatures = new WeakMap();
let toastTimer = 0;

/** @template {HTMLElement} T @param {string} id @param {new () => T} type @returns {T} */
export function getTypedElement(id, type) {
  const el = document.getElementById(id);
  if (!(el instanceof type)) throw new TypeError(`#${id} is not a ${type.name}`);
  return el;
}

/** @param {string} id */
export function getElement(id) {
  return getTypedElement(id, HTMLElement);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Record<string, string>} attributes @param {...Child} children
 */
export function createElement(tag, attributes, ...children) {
  const el = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) el.setAttribute(name, value);
  for (const child of children) if (child) el.append(typeof child === "string" ? child.replace(unsafeCharacters, "\uFFFD") : child);
  return el;
}

/** Creates a button that ignores clicks while onClick runs, or while it is aria-disabled. @param {string} label @param {() => unknown} onClick @param {Record<string, string>} attributes */
export function createButton(label, onClick, attributes = {}) {
  const button = createElement("button", { type: "button", ...attributes }, label);
  button.addEventListener("click", async () => {
    if (button.ariaBusy || button.ariaDisabled) return;
    button.ariaBusy = "true";
    try {
      await onClick();
    } finally {
      button.ariaBusy = null;
    }
  });
  return button;
}

/** @param {string} text @param {Tone} tone */
export function createBadge(text, tone = "neutral") {
  return createElement("span", { class: `badge ${tone}` }, text);
}

/** @param {Tone} tone @param {string} heading @param {string} text @param {...Child} controls */
export function createBanner(tone, heading, text, ...controls) {
  const message = createElement("p", {}, createElement("strong", {}, heading), " ", text);
  return createElement("div", { class: `banner ${tone}` }, message, createElement("div", { class: "buttons" }, ...controls));
}

/** Shows the time of day, and the date unless it is today. @param {string} timestamp */
export function createTime(timestamp) {
  const date = new Date(timestamp);
  const isToday = date.toDateString() === new Date().toDateString();
  const text = date.toLocaleString([], { dateStyle: isToday ? undefined : "medium", timeStyle: "medium", hourCycle: "h23" });
  return createElement("time", { datetime: timestamp }, text);
}

/**
 * Gives container one child for each item. A child whose item is unchanged stays, with its focus and selection.
 * @template Item @param {Element} container @param {Item[]} items @param {(item: Item) => Element} build
 * @returns {boolean} whether any child changed
 */
export function renderList(container, items, build) {
  const previous = [...container.children];
  const reusable = Map.groupBy(previous, (child) => signatures.get(child));
  const focusedIndex = previous.findIndex((child) => child.contains(document.activeElement));
  const children = items.map((item) => {
    const signature = JSON.stringify(item);
    const child = reusable.get(signature)?.shift() ?? build(item);
    signatures.set(child, signature);
    return child;
  });
  for (const unused of [...reusable.values()].flat()) unused.remove();
  children.forEach((child, index) => container.children[index] === child || container.insertBefore(child, container.children[index] ?? null));
  if (focusedIndex >= 0 && !container.contains(document.activeElement)) focusReplacement(children[focusedIndex] ?? children.at(-1));
  return children.length !== previous.length || children.some((child, index) => child !== previous[index]);
}

/** Keeps a keyboard user's position. It never focuses a button inside el, which a repeated Enter would press. @param {Element | undefined} el */
function focusReplacement(el) {
  if (!(el instanceof HTMLElement)) return;
  if (el.tabIndex < 0) el.tabIndex = -1;
  el.focus({ preventScroll: true });
}

/** @param {string} message */
export function showToast(message) {
  const toast = getElement("toast");
  toast.replaceChildren(createElement("p", {}, message));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => toast.replaceChildren(), toastDuration);
}
