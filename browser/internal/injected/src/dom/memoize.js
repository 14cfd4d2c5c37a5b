/**
 * Caches the result of compute until the next microtask checkpoint, before which the page cannot run.
 * @template T
 * @param {() => T} compute
 * @returns {() => T}
 */
export function memoizePerCall(compute) {
  /** @type {T | undefined} */
  let result;
  return () => {
    if (result === undefined) void Promise.resolve().then(() => (result = undefined));
    return (result ??= compute());
  };
}
