// Queries the hook from the isolated world.

import { observedEventType, queryEventType, replyEventType } from "./protocol.js";
/** @import { HookQuery, HookState, PendingTimer } from "./protocol.js" */

const maxTimerCount = 1000;

/**
 * The page can forge or suppress the reply, so each value is coerced to its type.
 * @param {HookQuery} query @returns {HookState}
 */
export function queryHook(query = {}) {
  const reply = collectEvents(replyEventType, query, (event) => event.detail).at(-1);
  /** @type {Partial<PendingTimer>[]} */
  const timers = Array.isArray(reply?.timers) ? reply.timers.slice(0, maxTimerCount) : [];
  return {
    timers: timers.filter(Boolean).map(({ id, causedAt, delay, dueIn, needsRealTime }) => ({
      id: toInteger(id), causedAt: toInteger(causedAt), delay: toInteger(delay), dueIn: toInteger(dueIn), needsRealTime: needsRealTime === true,
    })),
    runCount: toInteger(reply?.runCount),
    frameCausedAt: toInteger(reply?.frameCausedAt),
    fastTimerCausedAt: toInteger(reply?.fastTimerCausedAt),
    workerMessageAt: toInteger(reply?.workerMessageAt),
    unansweredWorkerAt: toInteger(reply?.unansweredWorkerAt),
    needsRendering: reply?.needsRendering === true,
  };
}

/** The elements that the page observes for intersection. @returns {Element[]} */
export function listObservedElements() {
  return collectEvents(observedEventType, { listsObserved: true }, (event) => event.relatedTarget).filter((target) => target instanceof Element);
}

/** Sends query, and maps the events of a type that the hook dispatches in response. @param {string} type @param {HookQuery} query @param {(event: any) => any} getValue */
function collectEvents(type, query, getValue) {
  /** @type {any[]} */
  const values = [];
  const listener = (/** @type {Event} */ event) => values.push(getValue(event));
  performance.addEventListener(type, listener);
  performance.dispatchEvent(new CustomEvent(queryEventType, { detail: query }));
  performance.removeEventListener(type, listener);
  return values;
}

/** @param {unknown} value */
function toInteger(value) {
  return typeof value === "number" && Math.abs(value) < Number.MAX_SAFE_INTEGER ? Math.ceil(value) : 0;
}
