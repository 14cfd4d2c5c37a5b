// Waits for frames, tasks, animations and mutations.

export const allMutations = { subtree: true, childList: true, attributes: true, characterData: true };

/** Whether the last waitForTaskQueue timed out. */
let isTaskQueueSaturated = false;

/**
 * Resolves after the next mutation, or after timeout: styles, values and shadow roots change with no record.
 * @param {number} timeout in milliseconds
 */
export async function waitForMutation(timeout) {
  const { promise, resolve } = Promise.withResolvers();
  const observer = new MutationObserver(resolve);
  observer.observe(document, allMutations);
  await Promise.race([promise, waitForTimeout(timeout)]);
  observer.disconnect();
  await waitForFrame();
}

/**
 * Whether animation ends within milliseconds, and changes more than a colour.
 * @param {Animation} animation @param {number} milliseconds
 */
export function endsWithin(animation, milliseconds) {
  const remaining = Number(animation.effect?.getComputedTiming().endTime) - Number(animation.currentTime);
  const isColorTransition = animation instanceof CSSTransition && /color|shadow|outline|background|border|fill|stroke|decoration/.test(animation.transitionProperty);
  return animation.playState === "running" && remaining <= milliseconds && !isColorTransition;
}

/**
 * Resolves after the next animation frame and its tasks. An offscreen iframe is throttled, hence the timeout.
 * @returns {Promise<boolean>} false after a timeout
 */
export async function waitForFrame() {
  const frameTime = await Promise.race([new Promise(requestAnimationFrame), waitForTimeout(window === top && !document.hidden ? 500 : 50)]);
  return (await waitForTaskQueue()) && (frameTime !== undefined || document.hidden);
}

/**
 * Resolves when the task queue is empty, so that time-sliced rendering has finished.
 * @returns {Promise<boolean>} false after a timeout
 */
export async function waitForTaskQueue() {
  const idleTask = scheduler.postTask(() => false, { priority: "background" });
  isTaskQueueSaturated = await Promise.race([idleTask, waitForTimeout(isTaskQueueSaturated ? 20 : 500).then(() => true)]);
  return !isTaskQueueSaturated;
}

/**
 * @param {number} milliseconds
 * @returns {Promise<void>}
 */
export function waitForTimeout(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}
