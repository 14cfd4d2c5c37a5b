// Chrome compiles a script on another thread, so the script can run well after its request has finished.

/** Starts recording the scripts that have run. It returns a function that reports whether a fetched script has yet to run. */
export function trackScripts() {
  const finishedURLs = new Set([...document.scripts].map((script) => script.src));
  for (const type of ["load", "error"]) {
    document.addEventListener(type, ({ target }) => target instanceof HTMLScriptElement && finishedURLs.add(target.src), true);
  }
  const isPending = (/** @type {HTMLScriptElement} */ { src, type, noModule }) =>
    src !== "" && !finishedURLs.has(src) && !noModule && /^(|module|text\/javascript)$/.test(type) && performance.getEntriesByName(src).length > 0;
  return () => [...document.scripts].some(isPending);
}
