// Tracks, in the page's main world, what the page expects from its workers and from rendering.

import { interceptGetter, interceptMethod } from "./intercept.js";
import { incrementRunCount } from "./timers.js";

const maxObservedElements = 5000;
const { now: getTime } = Date;

/** The elements that the page observes for intersection. @type {WeakRef<Element>[]} */
export const observedElements = [];
/** When each worker that has not answered was created or sent a message. @type {Map<Worker, number>} */
const unansweredWorkers = new Map();
let workerMessageAt = 0;
let needsRendering = false;

export function hookObservers() {
  const onRenderingNeeded = () => {
    needsRendering = true;
    incrementRunCount();
  };
  interceptMethod(IntersectionObserver.prototype, "observe", (callNative, parameters) => {
    callNative(parameters);
    if (/^(a|h[1-6])$/.test(parameters[0].localName)) return; // Links are observed for prefetching, and headings for a table of contents.
    if (observedElements.length < maxObservedElements) observedElements.push(new WeakRef(parameters[0]));
    onRenderingNeeded();
  });
  interceptMethod(ResizeObserver.prototype, "observe", (callNative, parameters) => {
    callNative(parameters);
    onRenderingNeeded();
  });
  for (const name of ["hidden", "visibilityState"]) interceptGetter(Document.prototype, name, () => (needsRendering = true));
}

export function hookWorkers() {
  const { prototype } = Worker;
  const expectAnswer = (/** @type {Worker} */ worker) => unansweredWorkers.set(worker, (workerMessageAt = getTime()));
  prototype.constructor = globalThis.Worker = new Proxy(Worker, {
    construct(native, parameters, newTarget) {
      const worker = Reflect.construct(native, parameters, newTarget);
      for (const type of ["message", "error"]) EventTarget.prototype.addEventListener.call(worker, type, () => unansweredWorkers.delete(worker));
      expectAnswer(worker);
      return worker;
    },
  });
  interceptMethod(prototype, "postMessage", (callNative, parameters, worker) => {
    callNative(parameters);
    expectAnswer(worker);
  });
  interceptMethod(prototype, "terminate", (callNative, parameters, worker) => {
    callNative(parameters);
    unansweredWorkers.delete(worker);
  });
}

export function describeObservers() {
  return { workerMessageAt, unansweredWorkerAt: Math.max(0, ...unansweredWorkers.values()), needsRendering };
}
