// Waits until a document has stopped changing.

import { queryHook } from "./query.js";
import { allMutations, endsWithin, waitForFrame, waitForTaskQueue, waitForTimeout } from "./scheduling.js";

/**
 * @typedef {object} StabilityOptions
 * @property {number} since callbacks that were caused before this instant are ignored
 * @property {number} animationTimeout in milliseconds
 * @property {(node: Node) => boolean} affectsResult whether an animation of node is waited for
 */

/** The limit for mutations that no script animation explains, in milliseconds. */
const mutationTimeout = 150;
/** Under CPU load one frame can exceed mutationTimeout, so the first minFrameCount frames have renderTimeout. */
const [minFrameCount, renderTimeout] = [5, 500];
/** Some pages request frames continuously, so only this many are waited for with no mutation. */
const maxQuietFrameCount = 8;
const frameDuration = 16;

/** Nodes that mutate continuously, such as a clock. Later waits ignore them. @type {WeakSet<Node>} */
const volatileNodes = new WeakSet();

/**
 * Resolves once a frame has passed with no mutation and no queued task or callback, and no short animation is running.
 * @param {StabilityOptions} options
 * @param {boolean} isStatic the document has no script, so only CSS can change it
 * @returns {Promise<{isAnimating: boolean, isBusy: boolean}>} whether a script animation, or a task or frame, outlasted its timeout
 */
export async function waitUntilStable(options, isStatic = false) {
  const result = isStatic ? { isAnimating: false, isBusy: false } : await waitForQuietFrame(options);
  if (!document.hidden) await waitForAnimations(options);
  return result;
}

/** @param {StabilityOptions} options */
async function waitForQuietFrame({ since, animationTimeout, affectsResult }) {
  /** The number of frames in which each node changed. @type {Map<Node, number>} */
  const changeCounts = new Map();
  /** @type {Set<Node>} */
  const changed = new Set();
  const observer = new MutationObserver((records) => {
    for (const { target } of records) if (!volatileNodes.has(target)) changed.add(target);
  });
  observer.observe(document, allMutations);
  const isCaused = (/** @type {number} */ causedAt) => causedAt > 0 && causedAt >= since;
  const startTime = performance.now();
  let [quietFrameCount, mutatingFrameCount, isAnimating, isBusy] = [0, 0, false, false];
  for (let state = queryHook(), frameCount = 1; ; frameCount++) {
    const previous = state;
    isBusy = !(await advanceFrame(isCaused(previous.frameCausedAt), isAnimating));
    state = queryHook();
    const hasFrameCallback = isCaused(state.frameCausedAt);
    const hasMutated = changed.size > 0;
    if (hasMutated) mutatingFrameCount++;
    quietFrameCount = hasMutated ? 0 : quietFrameCount + 1;
    isAnimating = (hasFrameCallback || isCaused(state.fastTimerCausedAt)) && (isAnimating || (hasMutated && changed.values().some(affectsResult)));
    for (const node of changed) changeCounts.set(node, (changeCounts.get(node) ?? 0) + 1);
    changed.clear();

    const expectsChange = hasFrameCallback || isAnimating || state.runCount !== previous.runCount;
    if (!hasMutated && (!expectsChange || quietFrameCount >= maxQuietFrameCount)) {
      isAnimating = false;
      break;
    }
    if (performance.now() - startTime > (isAnimating ? animationTimeout : frameCount < minFrameCount ? renderTimeout : mutationTimeout)) {
      for (const [node, count] of changeCounts) if (count >= minFrameCount - 1 && count > mutatingFrameCount / 2) volatileNodes.add(node);
      isBusy ||= frameCount < minFrameCount;
      break;
    }
  }
  observer.disconnect();
  return { isAnimating, isBusy };
}

/**
 * A hidden page renders no frames, so the hook runs its callbacks: at once, unless they animate by the clock.
 * @param {boolean} hasFrameCallback @param {boolean} isAnimating
 * @returns {Promise<boolean>} false after a timeout
 */
async function advanceFrame(hasFrameCallback, isAnimating) {
  if (!document.hidden) return waitForFrame();
  if (isAnimating) await waitForTimeout(frameDuration);
  if (hasFrameCallback) queryHook({ runsFrameCallbacks: true });
  return waitForTaskQueue();
}

/** Waits for CSS animations, transitions and Web Animations. @param {StabilityOptions} options */
async function waitForAnimations({ animationTimeout, affectsResult }) {
  const animations = document.getAnimations().filter((animation) => {
    const target = animation.effect instanceof KeyframeEffect && animation.effect.target;
    return target && endsWithin(animation, animationTimeout) && affectsResult(target);
  });
  if (animations.length === 0) return;
  await Promise.race([Promise.allSettled(animations.map((animation) => animation.finished)), waitForTimeout(animationTimeout)]);
  await waitForFrame();
}
