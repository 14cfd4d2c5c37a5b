// The events between the hook, in the page's main world, and the isolated world. They are
// dispatched on `performance`, which keeps its listeners after document.open.

export const queryEventType = "glass:query";
export const replyEventType = "glass:reply";
/** Its relatedTarget is an element that the page observes for intersection. */
export const observedEventType = "glass:observed";

/**
 * @typedef {object} HookQuery
 * @property {number} [timerId] a timer to run now
 * @property {number} [runCount] the timer is run only if this is still the hook's runCount
 * @property {boolean} [runsFrameCallbacks] run the animation frame and idle callbacks now
 * @property {boolean} [listsObserved] dispatch an observedEventType for each observed element
 */

/**
 * A timeout that is not periodic. Times are in milliseconds; instants are since the Unix epoch.
 * @typedef {object} PendingTimer
 * @property {number} id
 * @property {number} causedAt when it, or the first of the timers that led to it, was set
 * @property {number} delay
 * @property {number} dueIn
 * @property {boolean} needsRealTime it is an interval, or its callback checks the clock, so it cannot run early
 */

/**
 * Each instant is that of the latest cause, or 0 if nothing is pending.
 * @typedef {object} HookState
 * @property {PendingTimer[]} timers
 * @property {number} runCount the timeouts that have run and the observers that have started
 * @property {number} frameCausedAt of animation frame and idle callbacks
 * @property {number} fastTimerCausedAt of periodic timers that are fast enough to drive an animation
 * @property {number} workerMessageAt when a worker was last created or sent a message
 * @property {number} unansweredWorkerAt the same, for workers that have posted nothing since
 * @property {boolean} needsRendering the page observes layout, or has checked whether it is visible
 */
