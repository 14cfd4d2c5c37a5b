// Runs in the main world of every document and dedicated worker, before their own scripts. A page
// can tamper with all of it, so its replies may affect waiting and never a policy decision.

import { installOnFirstUse } from "../activity/intercept.js";
import { describeObservers, hookObservers, hookWorkers, observedElements } from "../activity/observers.js";
import { observedEventType, queryEventType, replyEventType } from "../activity/protocol.js";
import { describeTimers, hookTimers, incrementRunCount, runCount, runFrameCallbacks, runTimerEarly } from "../activity/timers.js";
/** @import { HookQuery } from "../activity/protocol.js" */

const NativeCustomEvent = CustomEvent; // Polyfills replace it.
const dispatch = performance.dispatchEvent.bind(performance);

// A document can receive this script twice. The first copy cancels the event.
if (dispatch(new NativeCustomEvent(queryEventType, { cancelable: true, detail: {} }))) {
  if (globalThis.document) {
    hookTimers();
    hookObservers();
    hookWorkers();
  } else {
    // Chrome defines a worker's timer functions only after it has been resumed.
    installOnFirstUse(["setTimeout", "setInterval", "clearTimeout", "clearInterval"], hookTimers);
    addEventListener("message", incrementRunCount);
  }
  performance.addEventListener(queryEventType, (event) => {
    event.preventDefault();
    const query = /** @type {CustomEvent<HookQuery>} */ (event).detail;
    if (query.timerId && query.runCount === runCount) runTimerEarly(query.timerId);
    if (query.runsFrameCallbacks) runFrameCallbacks();
    for (const reference of query.listsObserved ? observedElements : []) dispatch(new FocusEvent(observedEventType, { relatedTarget: reference.deref() }));
    dispatch(new NativeCustomEvent(replyEventType, { detail: { ...describeTimers(), ...describeObservers() } }));
  });
}
