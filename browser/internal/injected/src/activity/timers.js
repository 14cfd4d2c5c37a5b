// Tracks the page's timers and frame callbacks, in its main world or in a worker.

import { interceptMethod } from "./intercept.js";
/** @import { PendingTimer } from "./protocol.js" */

/**
 * @typedef {object} Timer
 * @property {() => void} run
 * @property {number} causedAt
 * @property {number} delay
 * @property {number} dueAt on the clock that includes skippedTime
 * @property {number} renewalCount the earlier runs of the same callback; Infinity for an interval
 * @property {TimerRun} [previousRun]
 */

/** @typedef {{renewalCount: number, delay: number, wasEarly: boolean, elementCount: number}} TimerRun */
/** @typedef {{run: (argument: unknown) => void, causedAt: number}} FrameCallback */

/** The renewal from which a timeout is periodic. The first renewal may be a debounce or a retry. */
const periodicRenewalCount = 2;
const maxAnimationPeriod = 50;
const maxRecordedRuns = 1000;

const { apply } = Reflect;
const { now: getTime } = Date;
const { max } = Math;
const { toString: getSource } = Function.prototype;
const getPageTime = performance.now.bind(performance);

/** @type {Map<number, Timer>} */
const timers = new Map();
/** @type {Map<number, FrameCallback>} */
const frameCallbacks = new Map();
/** @type {Map<number, FrameCallback>} */
const idleCallbacks = new Map();
/** The last run of each callback, by identity and, for a closure that is created each time, by source and delay. @type {Map<Function | string, TimerRun>} */
const lastRuns = new Map();
/** The cause of the callback that is running, or 0. */
let currentCausedAt = 0;
/** The sum of the delays that early runs have skipped. */
let skippedTime = 0;
let isRunningEarly = false;
/** @type {(id: number) => void} */
let clearNativeTimeout;
export let runCount = 0;

export function incrementRunCount() {
  runCount++;
}

export function hookTimers() {
  clearNativeTimeout = clearTimeout.bind(globalThis);
  interceptMethod(globalThis, "setTimeout", (callNative, parameters) => scheduleTimer(callNative, parameters, false));
  interceptMethod(globalThis, "setInterval", (callNative, parameters) => scheduleTimer(callNative, parameters, true));
  interceptMethod(globalThis, "requestAnimationFrame", (callNative, parameters) => scheduleFrameCallback(callNative, parameters, frameCallbacks));
  interceptMethod(globalThis, "requestIdleCallback", (callNative, parameters) => scheduleFrameCallback(callNative, parameters, idleCallbacks));
  for (const [name, pending] of Object.entries({ clearTimeout: timers, clearInterval: timers, cancelAnimationFrame: frameCallbacks, cancelIdleCallback: idleCallbacks })) {
    interceptMethod(globalThis, name, (callNative, parameters) => {
      callNative(parameters);
      pending.delete(typeof parameters[0] === "string" ? Number(parameters[0]) : parameters[0]);
    });
  }
  // A callback that runs once for each input, such as a debounce, does not renew itself.
  for (const type of globalThis.document ? ["pointerdown", "keydown", "input", "scroll"] : ["message"]) {
    addEventListener(type, () => lastRuns.clear(), { capture: true, passive: true });
  }
}

/** @param {(parameters: any[]) => number} callNative @param {any[]} parameters @param {boolean} isInterval */
function scheduleTimer(callNative, parameters, isInterval) {
  const [callback, timeout, ...callbackParameters] = parameters;
  if (typeof callback !== "function") return callNative(parameters);
  const delay = max(0, timeout | 0);
  const sourceKey = delay + apply(getSource, callback, []);
  const previousRun = lastRuns.get(callback) ?? lastRuns.get(sourceKey);
  /** @type {Timer} */
  const timer = {
    causedAt: currentCausedAt || getTime(),
    delay,
    dueAt: getPageTime() + skippedTime + delay,
    renewalCount: isInterval ? Infinity : (previousRun?.renewalCount ?? -1) + 1,
    previousRun: isInterval ? undefined : previousRun,
    run() {
      const run = { renewalCount: timer.renewalCount, delay, wasEarly: isRunningEarly, elementCount: countElements() };
      if (isInterval) {
        timer.dueAt = getPageTime() + skippedTime + delay;
        timer.previousRun = run;
      } else {
        timers.delete(id);
        if (lastRuns.size > maxRecordedRuns) lastRuns.clear();
        lastRuns.set(callback, run).set(sourceKey, run);
      }
      if (timer.renewalCount < periodicRenewalCount) runCount++;
      runWithCause(timer.causedAt, callback, globalThis, callbackParameters);
    },
  };
  const id = callNative([timer.run, delay]);
  timers.set(id, timer);
  return id;
}

/** @param {(parameters: any[]) => number} callNative @param {any[]} parameters @param {Map<number, FrameCallback>} pending */
function scheduleFrameCallback(callNative, parameters, pending) {
  const [callback, options] = parameters;
  if (typeof callback !== "function") return callNative(parameters);
  const causedAt = currentCausedAt || getTime();
  const run = (/** @type {unknown} */ argument) => {
    if (pending.delete(id)) runWithCause(causedAt, callback, undefined, [argument]);
  };
  const id = callNative([run, options]);
  pending.set(id, { run, causedAt });
  return id;
}

/** @param {number} causedAt @param {Function} callback @param {unknown} receiver @param {unknown[]} parameters */
function runWithCause(causedAt, callback, receiver, parameters) {
  currentCausedAt = causedAt;
  try {
    apply(callback, receiver, parameters);
  } finally {
    currentCausedAt = 0;
  }
}

const allElements = globalThis.document?.getElementsByTagName("*");

function countElements() {
  return allElements?.length ?? 0;
}

/** Runs a timeout before it is due. @param {number} id */
export function runTimerEarly(id) {
  const timer = timers.get(id);
  if (!timer || timer.renewalCount === Infinity) return;
  clearNativeTimeout(id);
  skippedTime = max(skippedTime, timer.dueAt - getPageTime());
  isRunningEarly = true;
  try {
    timer.run();
  } finally {
    isRunningEarly = false;
  }
}

/** Runs the animation frame and idle callbacks, which a hidden page would not. */
export function runFrameCallbacks() {
  const frameTime = getPageTime();
  const idleDeadline = { didTimeout: false, timeRemaining: () => max(0, frameTime + 50 - getPageTime()) };
  for (const { run } of new Map(frameCallbacks).values()) run(frameTime);
  for (const { run } of new Map(idleCallbacks).values()) run(idleDeadline);
}

export function describeTimers() {
  /** @type {PendingTimer[]} */
  const pending = [];
  let [frameCausedAt, fastTimerCausedAt] = [0, 0];
  for (const [id, { causedAt, delay, dueAt, renewalCount, previousRun }] of timers) {
    // A periodic timer that adds elements at each run is rendering a list in chunks.
    const addsElements = previousRun !== undefined && countElements() > previousRun.elementCount;
    if (renewalCount < periodicRenewalCount || addsElements) {
      const isRenewal = renewalCount > 0 && !addsElements;
      const needsRealTime = renewalCount === Infinity || (previousRun !== undefined && previousRun.wasEarly && delay < previousRun.delay);
      pending.push({ id, causedAt, delay: isRenewal ? delay + (previousRun?.delay ?? 0) : delay, dueIn: dueAt - skippedTime - getPageTime(), needsRealTime });
    } else if (delay <= maxAnimationPeriod) {
      fastTimerCausedAt = max(fastTimerCausedAt, causedAt);
    }
  }
  for (const { causedAt } of [...frameCallbacks.values(), ...idleCallbacks.values()]) frameCausedAt = max(frameCausedAt, causedAt);
  return { timers: pending, runCount, frameCausedAt, fastTimerCausedAt };
}
